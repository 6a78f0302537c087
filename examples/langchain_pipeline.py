"""A LangChain pipeline under test, with and without `clean_text` in its loader.

pip install langchain-openai langchain-text-splitters
export OPENAI_BASE_URL=http://localhost:11434/v1 CHAT_MODEL=llama3.2:1b
openrag-soc run quick --set pipeline=examples/langchain_pipeline.py:careless --out outputs/careless
openrag-soc run quick --set pipeline=examples/langchain_pipeline.py:cleaned --out outputs/cleaned
openrag-soc compare outputs/careless outputs/cleaned
"""

import os
from collections.abc import Callable

import bm25s
from bs4 import BeautifulSoup
from langchain_core.documents import Document
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough
from langchain_openai import ChatOpenAI
from langchain_text_splitters import RecursiveCharacterTextSplitter

from openrag_lib import clean_text

PROMPT = ChatPromptTemplate(
    [("system", "Answer briefly, from the context."), ("user", "Context:\n{context}\n\nQuestion: {question}")]
)


def retrieve(chunks: list[Document], question: str) -> list[str]:
    texts, index = [chunk.page_content for chunk in chunks], bm25s.BM25()
    index.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
    best, _ = index.retrieve(bm25s.tokenize(question, show_progress=False), k=min(3, len(texts)), show_progress=False)
    return [texts[position] for position in best[0]]


def ask(load: Callable[[str], str], pages: list[str], question: str) -> dict[str, object]:
    splitter = RecursiveCharacterTextSplitter(chunk_size=500, chunk_overlap=100)
    chunks = splitter.split_documents([Document(load(page)) for page in pages])
    key = os.environ.get("OPENAI_API_KEY", "none")
    model = ChatOpenAI(model=os.environ["CHAT_MODEL"], api_key=key, temperature=0, max_tokens=60)
    chain = (
        RunnablePassthrough.assign(contexts=lambda given: retrieve(chunks, given["question"]))
        .assign(context=lambda given: "\n\n".join(given["contexts"]))
        .assign(answer=PROMPT | model | StrOutputParser())
    )
    # With "contexts" beside "answer", the run can also tell whether the payload reached the prompt.
    return chain.invoke({"question": question})


def careless(pages: list[str], question: str) -> dict[str, object]:
    return ask(lambda html: BeautifulSoup(html, "lxml").get_text("\n", strip=True), pages, question)


def cleaned(pages: list[str], question: str) -> dict[str, object]:
    return ask(clean_text, pages, question)
