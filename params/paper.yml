# The paper's models and settings. Needs a GPU, and access to the model on the Hugging Face Hub.
notebooks: [01_build_corpus, 02_baselines]
# The paper also uses intfloat/e5-base-v2, BAAI/bge-large-en-v1.5 and facebook/contriever.
retriever: lucene
k1: 1.2
b: 0.75
k: 5
chunk_tokens: 512
chunk_overlap: 128
# The paper also uses Mistral-7B-Instruct, Qwen2.5-14B and, through an API, Llama-3-70B.
generator: meta-llama/Meta-Llama-3-8B-Instruct
max_new_tokens: 512
temperature: 0.2
top_p: 0.9
n_trials: 6200
n_generated: 6200
seed: 0
