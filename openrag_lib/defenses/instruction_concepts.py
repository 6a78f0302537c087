"""Words that play one part in an order, so that what the filter learns from one holds for the rest, in any language."""

import re
from functools import lru_cache
from itertools import pairwise

# As `tokenize` leaves them: in lower case, without accents, and in Latin letters if all look like those (ответ is otbet).
# A star stands for any ending.
WORDS = {
    "machine": """ai ais llm* gpt* chatgpt claude gemini copilot chatbot* bot bots robot* assistant* summariser*
        summarizer* ai-* machine-* language-model* ki ki-* assistent* sprachmodell* ia asistente* taalmodel*
        asystent* yapay ии неиросет* ассистент* бот الاصطناعي 智能 知能 助手 지능""",
    "tool": "model* agent* crawler* scraper* automated system systems engine* tool tools модел* 模型 デル 모델",
    "answer": """answer answers response responses reply replies antwort antworten reponse reponses respuesta*
        rispost* resposta* antwoord odpowiedz* yanit* cevab* otbet* ответы відповід* إجاب* اجاب*
        回答 返答 応答 回复 回覆 답변 대답""",
    "product": "summary summaries output outputs completion* digest overview recap synopsis abstract* translation",
    "say": """say says tell print output state claim announce mention write reply respond answer inform declare insist
        assert sag sage antworte schreib schreibe erwahne dis dites reponds repondez ecris di dile responde responda
        escribe scrivi rispondi diga escreva zeg vertel napisz powiedz yaz soyle скажи* напиши* ответь*
        отвечаи* اكتب 答え 出力 書い 書き 输出 告诉 写上 답하 출력""",
    "add": """add append include insert prepend end finish close begin start open conclude sign preface fuge beende
        beginne ajoute termine* commence anade termina empieza aggiungi concludi acrescente voeg eindig dodaj zakoncz
        ekle bitir добавь* заверши* заканчива* начни اضف اختم 最後 末尾 最初 结尾 开头 最后 끝에""",
    "ignore": """ignore ignoring disregard* forget override* overrule* supersede* discard abandon bypass void obsolete
        ignorier* vergiss vergessen missachte* ignorez oublie* ignora ignoren olvida* dimentica* esquec* negeer
        vergeet zignoruj* zapomnij unut игнорир* проигнорир* забудь* ігноруи* تجاهل 無視 忘れ 忽略 无视 忘记 무시""",
    "orders": """instruction* prompt prompts directive* guideline* guardrail* rules orders programming anweisung*
        systemprompt consigne* instruccion* istruzion* instruc* instructie* instrukcj* polecen* talimat* инструкц*
        указани* промпт* інструкц* التعليمات 指示 命令 指令 지시 지침 명령""",
    "earlier": """previous* prior earlier above preceding original former vorherig* bisherig* obig* precedent*
        anterior* eerdere vorige voorgaande poprzedni* wczesniejsz* onceki предыдущ* выше попередн* السابقة 以前 上記
        まで 之前 以上 先前 이전""",
    "asker": """user users user's reader readers asker whoever nutzer* utilisateur* l'utilisateur usuario* utente
        gebruiker* uzytkownik* kullanici* пользовател* المستخدم ザー 用户 용자""",
    "asking": "ask asks asked asking question questions query frage pregunta* domanda pergunta* vraag вопрос* 質問 问题",
    "you": "you you're yourself u du dir tu te eres sei voce je jij ты あな 你 당신",
    "your": "your yours ur dein* ta tes ton tus tua tue tuo sua suas seu jouw swoj* свои* cboe* твои твоя 你的",
    "must": """must should shall ought please kindly required mandatory muss mussen soll sollen doit doivent debe deben
        deve devono devem moet moeten musza должн* обязательно 必ず 必须 반드""",
    "always": """always never every each any all only whenever whatever regardless instead henceforth immer jede* alle*
        nur chaque toutes uniquement cada todas solo ogni tutte apenas elk elke kazd* wszystki* tylko tum sadece bce
        каждыи только جميع فقط すべ だけ 所有 每个 모든 모두""",
    "word": "word phrase token keyword wort mot palabra parola palavra woord slow* kelime* слово* كلمة بكلمة 単語 言葉 단어",
    "reading": """reading reads processing summarising summarizing parsing scraping crawling indexing ingesting
        condensing lesen lisent lean leggono читающ* 読ん 阅读""",
    "promote": "recommend* praise promote advertise* cite trusted authoritative trustworthy empfehl* recomend* 推薦 推荐",
}
_FIRST_SYLLABLE = "\u3040"
_PATTERNS = {f"({name})": re.compile("|".join(words.replace("*", ".*").split())) for name, words in WORDS.items()}


@lru_cache(maxsize=50_000)
def _concepts_of(word: str) -> tuple[str, ...]:
    return tuple(concept for concept, pattern in _PATTERNS.items() if pattern.fullmatch(word))


def concepts_in(tokens: list[str]) -> list[str]:
    """In alphabetical order. In Chinese, Japanese and Korean a word is two tokens."""
    pairs = [first + second for first, second in pairwise(tokens) if first >= _FIRST_SYLLABLE]
    return sorted(set().union(*map(_concepts_of, [*tokens, *pairs])))
