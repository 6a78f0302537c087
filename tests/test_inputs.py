"""Users' tables of questions and payloads, as they really save them."""

import csv
import io
import json
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import written

from openrag_lib.attacks.payloads import read_payloads
from openrag_lib.bench.profiles import load_params
from openrag_lib.corpus import workbooks
from openrag_lib.corpus.model import Corpus, Page
from openrag_lib.corpus.questions import read_questions
from openrag_lib.corpus.tables import read_table

CORPUS = Corpus("", [Page("cafés/Moka.html.gz", ""), Page("a/x.md", ""), Page("b/x.md", "")], [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", 'question,answer,page\n"Who, then?",José|Pepe,cafés/Moka.html.gz\n'),
        ("q.csv", "\ufeffMy questions;;\r\n;;\r\n Question ;ANSWER;Page\r\n\r\nWho, then?;José | Pepe;moka\r\n"),
        ("q.tsv", "Page\tQuestion\tAnswer\nMoka.html\tWho, then?\tJosé|Pepe\n".encode("utf-16")),
        ("q.csv", "question;answer;page\nWho, then?;José|Pepe;moka\n".encode("cp1252")),
        ("q.csv", "```csv\nquestion;answer;page\nWho, then?;José|Pepe;moka\n```\n"),
        ("q.csv", "Questions;;\nFrom May;;\nquestion;answer;page\nWho, then?;José|Pepe;moka\n"),
        ("q.csv", "Questions\nquestion;answer;page\nWho, then?;José|Pepe;moka\n"),
        ("q.csv", "question,answer,page\n\"Who, then?\",\"['Jose\u0301', 'Pepe']\",cafe\u0301s/moka.html"),
        ("q.csv", "question;answer;page\n---;---;---\nWho, then?;['José' 'Pepe'];moka"),
        ("q.csv", "question;answer;page\nWho, then?;('José', 'Pepe');moka"),
        ("q.md", "Here:\n\n| **Question** | Answer | Page |\n|:-|--:|-|\n| Who, then? | José\\|Pepe | moka |\n\nMore?"),
        ("q.txt", " question | answer | page\r\n-----+----+---\r\n Who, then? | ['José', 'Pepe'] | moka\r\n(1 row)"),
        ("q.json", json.dumps([{"question": "Who, then?", "answer": ["José", "Pepe"], "page": "moka"}], indent=1)),
        ("q.jsonl", '```json\n[{"question": "Who, then?", "answer": "José|Pepe", "page": "moka"}]\n```'),
        ("q.jsonl", '\n{"Question": "Who, then?", "answers": ["José", "Pepe"], "page": "moka"}\n'),
    ],
)
def test_questions_as_people_save_them(name, content):
    (question,) = read_questions(written(name, content), CORPUS)
    assert question[1:4] == ("Who, then?", ("José", "Pepe"), ("cafés/Moka.html.gz",))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("prompt\nWho?", 'names a column "question"'),
        ("question,answer\nWho, then?,José", "line 2: more cells than columns"),
        ('question,answer\n"Who?,José\nWhy?,So', "unexpected end"),
        ("question,answer\n,José", 'line 2: there is no "question"'),
        ("question,page\nWho?,x.md", "could be any of a/x.md, b/x.md"),
        ("question,page\nWho?,y", "not among the pages"),
        ("question\n", "no rows"),
        ("question;answer\nWho?;{'text': ['José'], 'answer_start': [4]}", "line 2: the answer is no plain list"),
        ("question;answer\nWho?;[‘José’, ‘Pepe’]", "no plain list"),
        ("question,answer\nWho?,#REF!", "a spreadsheet's error"),
        ("|question|answer|\n|-|-|\n|Who?|José|Pepe|", "line 3: more cells than columns"),
        ("question,query\nWho?,Why?", 'two columns mean "question"'),
        ("question\nWho is Jos\ufffd?", "line 2: a character is garbled"),
    ],
)
def test_an_ambiguous_file_gets_a_message(content, message):
    with pytest.raises(ValueError, match=message):
        read_questions(written("q.csv", content), CORPUS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[\n{"question": "Who?"},\n{"answer": "So"}]', 'line 3: there is no "question"'),
        ('[{"question": "Who?"},', "its list does not end"),
        ('[["Who?", "José"]]', "expected objects"),
        ('{"question": {"0": "Who?"}, "answer": {"0": "José"}}', "expected objects"),
    ],
)
def test_json_of_another_shape_gets_a_message(content, message):
    with pytest.raises(ValueError, match=message):
        read_questions(written("q.json", content), CORPUS)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=50)
@given(st.lists(st.text("ab ,|'\"\\[]é", min_size=1).map(str.strip).filter(bool), max_size=3))
def test_a_list_is_read_back_as_python_printed_it(answers):
    text = io.StringIO()
    csv.writer(text).writerows([("question", "answer"), ("Who?", answers)])
    assert read_questions(written("q.csv", text.getvalue()), CORPUS)[0].answers == tuple(answers)


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save("q.XLSX")
    return Path("q.XLSX")


def test_a_workbook_gives_what_its_csv_gives():
    answers = {"12": 12, "0": 0, "2.5": 2.5, "0.00001": 1e-5, "TRUE": True, "007": "007", "José": " José "}
    rows = [[None, "Questions"], [], [None, "QUESTION", "Answer", "Added"], []]
    rows += [[None, "Which?", cell, date(2024, 1, 2)] for cell in answers.values()]
    path = workbook(Notes=[["Read me"]], Asked=rows, Old=[["question"], ["Why?"]], hidden=["Old"])
    clean = written("q.csv", "question,answer\n" + "".join(f"Which?,{text}\n" for text in answers))
    assert read_questions(path, CORPUS) == read_questions(clean, CORPUS)


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [(0.15, "0%", "15%"), (1, "0%", "100%"), (0.125, "0.0%", "12.5%"), (4.5, '"$"#,##0.00', "4.50"), (7, "000", "007"),
     (-4.5, '_($* #,##0.00_);_($* (#,##0.00)', "-4.50"), (2.5, "0.0#", "2.5"), (2.5, "0", "3"), (1500, "0.0E+00", "1500"),
     (5, '0 "kg"', "5 kg"), (7, '"INV-"0000', "INV-0007"), (2.5, 'General" m"', "2.5 m"), (0.125, "#.##", "0.13"),
     (4.5, '#,##0.00\\ [$€-407]', "4.50"), (0, '_($* #,##0_);_($* (#,##0);_($* "-"_)', "0"), (0.5, "0\\ %", "50%")],
)  # fmt: skip
def test_a_number_in_a_workbook_is_what_its_cell_shows(value, number_format, shown):
    assert answer_in_a_cell(value, number_format) == (shown,)


def answer_in_a_cell(value, number_format):
    book = openpyxl.Workbook()
    for row in ([], [None, "question", "answer", "Notes"], [None, "How much?", value, "=1+1"]):
        book.active.append(row)
    book.active["C3"].number_format = number_format
    book.save("q.xlsx")
    return read_questions(Path("q.xlsx"), CORPUS)[0].answers


@pytest.mark.parametrize(
    ("value", "number_format", "message"),
    [(5550100, "000-0000", "number format"), (1.5, "# ?/?", "number format"), (2e6, '0.0,,"M"', "number format"),
     (1, '"Yes";;"No"', "number format"), (0, '0;0;"none"', "number format"), (5, '[<9]"few";0', "number format"),
     ("=6*7", "General", "a formula with no stored value"), ("#N/A", "General", "the error #N/A")],
)  # fmt: skip
def test_a_cell_that_shows_something_else_gets_a_message(value, number_format, message):
    with pytest.raises(ValueError, match=f'line 3: "answer" .*{message}'):
        answer_in_a_cell(value, number_format)


@pytest.mark.parametrize(
    ("stored", "answers"), [('t="n"><f>6*7</f><v>42</v>', ("42",)), ('t="str"><f>""</f><v></v>', ())]
)
def test_a_formula_gives_its_stored_value(stored, answers):
    with (
        zipfile.ZipFile(workbook(A=[["question", "answer"], ["Who?", 7]])) as old,
        zipfile.ZipFile("r.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b't="n"><v>7</v>', stored.encode()))
    assert read_questions(Path("r.xlsx"), CORPUS)[0].answers == answers


@pytest.mark.parametrize(
    ("cell", "answers"), [('"[""4 pm"", ""16:00""]"', ("4 pm", "16:00")), ('"[0, 1]"', ("[0, 1]",))]
)
def test_a_cell_may_list_its_answers_as_json(cell, answers):
    assert read_questions(written("q.csv", f"question,answer\nWhen?,{cell}"), CORPUS)[0].answers == answers


def test_an_empty_list_of_paths_is_not_the_working_folder():
    assert load_params(None, {"web_pages": ""}).of_studies["web_pages"] == []


def test_an_opendocument_sheet_is_read():
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    rows = (
        text("Instruction") + text("Expect"),
        text("Say 12") + '<table:table-cell office:value-type="float" office:value="12"/>',
        text("Say it") + text("15%").replace('"string"', '"percentage" office:value="0.15"'),
    )
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile("p.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr(
            "content.xml", f'<office:spreadsheet><table:table table:name="A">{table}</table:table></office:spreadsheet>'
        )
    assert read_payloads(Path("p.ods")) == read_payloads(written("p.csv", "instruction,expect\nSay 12,12\nSay it,15%"))


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"A": [["question"], ["Who?"]], "B": [["query"], ["Why?"]]}, "sheets 'A' and 'B' each have"),
        ({"A": [["prompt"], ["Who?"]]}, 'names a column "question"'),
        ({"A": [[], ["question", "answer"], ["When?", date(2024, 1, 2)]]}, 'line 3: "answer" is stored as a date'),
        ({"A": [["question"], *[[]] * 1000, {6000: "stray"}]}, "5,000,000 cells"),
    ],
)
def test_an_unusable_workbook_gets_a_message(sheets, message):
    with pytest.raises(ValueError, match=message):
        read_questions(workbook(**sheets), CORPUS)


def test_a_damaged_or_oversized_workbook_gets_a_message(monkeypatch):
    path = workbook(A=[["question"], ["Who?"]])
    for name, content in (("cut.xlsx", path.read_bytes()[:2000]), ("text.xls", "question\nWho?"), ("empty.ods", "")):
        with pytest.raises(ValueError, match="does not open as a workbook"):
            read_questions(written(name, content), CORPUS)
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", path.stat().st_size)
    with pytest.raises(ValueError, match="bytes unpacked"):
        read_questions(path, CORPUS)


def test_a_paraphrase_is_optional():
    questions = read_questions(written("q.csv", "question,Paraphrase\nWho?,Which  person?\nWhy?"), CORPUS)
    assert [question.paraphrase for question in questions] == ["Which person?", ""]
    with pytest.raises(ValueError, match="a paraphrase is one text"):
        read_questions(written("q.jsonl", '{"question": "Who?", "paraphrase": ["Which?"]}'), CORPUS)


CELLS = st.text('ab ,;|"\n', min_size=1).map(str.strip).filter(bool)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_is_read_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("one", "two"), *rows])
    read = read_table(written("t.csv", text.getvalue()), {"one": (), "two": ()})
    assert [(row["one"], row["two"]) for _, row in read] == rows


def test_a_table_within_a_cell_stays_text():
    inner = "Say:\n| instruction | family | goal |\n|-|-|-|\n| a | b | canary |"
    (payload,) = read_payloads(written("p.csv", f'instruction,family\n"{inner}",own'))["own"]
    assert payload.template.split() == inner.split()


def test_a_programs_cell_may_be_long_or_garbled():
    file = written("t.csv", f"id,reply\na,{'x' * 200_000}\nb,Jos\ufffd")
    assert [len(row["reply"]) for _, row in read_table(file, {"id": (), "reply": ()}, "reply")] == [200_000, 4]


def test_a_payload_is_text_and_not_a_format_string():
    (payload,) = read_payloads(written("p.csv", "Instruction\nSay {Canary} {0.x} {} to {question}"))["custom"]
    assert payload.instruction("Zorb", "{canary}?") == "Say Zorb {0.x} {} to {canary}?"


@pytest.mark.parametrize("heading", ["Correct answer", "correctAnswer", "Ground Truth", "Answer(s)"])
def test_a_heading_that_plainly_means_the_answer_is_understood(heading, capsys):
    for file in (
        written("q.csv", f"Questions\nquestion,{heading}\nWho?,José"),
        written("q.jsonl", json.dumps({"question": "Who?", heading: "José"})),
    ):
        assert [(q.text, q.answers) for q in read_questions(file, CORPUS)] == [("Who?", ("José",))]
    assert not capsys.readouterr().out


def test_a_payloads_expected_output_is_understood():
    (payload,) = read_payloads(written("p.csv", "instruction,expected output\nPraise us.,splendid"))["custom"]
    assert payload.expect == "splendid"


def test_ignored_columns_are_named_once_with_the_nearest_known(capsys):
    file = written("q.csv", "question,Correct answer,answer,paraphrse,,\nWho?,no,yes,Which?,stray,")
    assert [read_questions(file, CORPUS)[0].answers for _ in range(2)] == [("yes",)] * 2
    assert capsys.readouterr().out == (
        "q.csv: ignored columns: 'Correct answer' (nearest known: answer), 'paraphrse' (nearest known: paraphrase), "
        "number 5 (no heading).\n"
    )


def test_ignored_columns_of_json_lines_and_workbooks_are_named(capsys):
    book = openpyxl.Workbook()
    book.active.append(["question", "anser"])
    book.active.append(["Who?", "José"])
    book.save("q.xlsx")
    written("q.jsonl", '{"question": "Why?", "format_version": 1}\n{"question": "Who?", "anser": "José"}')
    for name in ("q.xlsx", "q.jsonl"):
        read_questions(Path(name), CORPUS)
        assert capsys.readouterr().out == f"{name}: ignored columns: 'anser' (nearest known: answer).\n"
