import gzip

import pytest

from alner_tui.errors import AlnerError
from alner_tui.lexicon.sources import read_terms
from alner_tui.lexicon.term_files import TermSource
from tests.helpers import shared

TYPES = ("ADE", "Drug")

OBO = """format-version: 1.2

[Term]
id: X:1
name: symptom

[Term]
id: X:2
name: pain, any
xref: Wiki:a careless reference
synonym: "an \\"ache\\"" EXACT []
synonym: "All" RELATED []
is_a: X:1 ! symptom
is_a: X:3

[Term]
id: X:3
name: headache
is_a: X:2

[Term]
id: X:4
name: obsolete vapours
is_obsolete: true

[Typedef]
id: part_of
name: part of"""


def atom(concept, text, language="ENG", suppressed="N", kind="PT"):
    return f"{concept}|{language}|P|L1|PF|S1|Y|A1||||SRC|{kind}|1|{text}|0|{suppressed}||\n"


MRCONSO = "".join(
    [
        atom("C0000001", "Rash, NOS"),
        atom("C0000001", "Eruption (finding)", kind="FN"),
        atom("C0000001", "Ausschlag", language="GER"),
        atom("C0000001", "Old rash", suppressed="O"),
        atom("C0000002", 'Aspirin "plain"'),
    ]
)
MRSTY = "C0000001|T184|A2|Sign or Symptom|AT1||\nC0000002|T116|A1|Amino Acid, Peptide|AT2||\n"


def description(number, concept, term, active=1, date=20200131, is_name=False):
    kind = "900000000000003001" if is_name else "900000000000013009"
    return f"{number}\t{date}\t{active}\t9\t{concept}\ten\t{kind}\t{term}\t9\r\n"


RF2 = "".join(
    [
        "id\teffectiveTime\tactive\tmoduleId\tconceptId\tlanguageCode\ttypeId\tterm\tcaseSign\r\n",
        description(1, 10, "Nausea (finding)", is_name=True),
        description(2, 10, '"Feeling" sick (stomach)'),
        description(3, 10, "Queasy", active=0, date=20210131),
        description(3, 10, "Queasy"),
        description(4, 20, "Heparin (substance)", is_name=True),
        description(5, 30, "Dropsy (finding)", is_name=True),
    ]
)
LLT = "10000001$Itching$10000009$$$$$$$Y$$\r\n10000002$Itchy all over$10000009$$$$$$$N$$\r\n"


@pytest.fixture
def read(tmp_path):
    def read(name, content, labels=("ADE",), **options):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(data)
        found = read_terms(TermSource(tmp_path / name, **options), None, labels, TYPES)
        terms = {label: list(own) for label, own in found.items()}
        return terms["ADE"] if labels == ("ADE",) else terms

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "# Our list\r\n\r\n  Ménière  disease \r\nrash, mild\r\nrash, mild"),
        ("a.csv", 'Ménière disease\n"rash, mild"\n'),
        ("a.csv", "Our terms;\n;\nID;TERM\n1;Ménière disease\n\n2;rash, mild\n"),
        ("a.csv", 'id,Common name,Synonyms\n1,Ménière disease,"rash, mild | No | MG"\n'),
        ("a.txt", "Ménière disease\tade\nrash, mild\tADE\nheparin\tDrug\n"),
    ],
)
def test_lists_and_tables_as_people_save_them(read, name, content, encoding):
    assert read(name, content.encode(encoding)) == ["Ménière disease", "rash, mild"]


def test_a_file_can_name_its_types(read):
    table = "term,label\nrash,ade\nheparin,Drug\n"
    assert read("a.csv", table, ()) == {"ADE": ["rash"], "Drug": ["heparin"]}
    assert read("drugs.txt.gz", gzip.compress(b"heparin"), ()) == {"Drug": ["heparin"]}
    assert read("a.csv", "x,y\n1,rash\n", columns=("Y",)) == ["rash"]


def test_obo(read):
    assert read("a.obo", OBO) == ['an "ache"', "headache", "pain, any", "symptom"]
    for root in ("X:2", "x:3,X:2", "Pain, any"):
        assert read("a.txt", OBO, subtrees=(root,)) == ['an "ache"', "headache", "pain, any"]


def test_umls(read, tmp_path):
    assert read("MRCONSO.RRF", MRCONSO) == ['Aspirin "plain"', "Eruption", "Rash"]
    assert read("MRCONSO.RRF", MRCONSO, language="ger") == ["Ausschlag"]
    with pytest.raises(AlnerError, match=r"MRSTY\.RRF is missing"):
        read("MRCONSO.RRF", MRCONSO, semantic_types=("T184",))
    (tmp_path / "MRSTY.RRF").write_text(MRSTY)
    assert read("MRCONSO.RRF", MRCONSO, semantic_types=("t184",)) == ["Eruption", "Rash"]
    assert len(read("MRCONSO.RRF", MRCONSO, semantic_types=("Amino Acid, Peptide",))) == 1
    with pytest.raises(AlnerError, match="Did you mean 'Sign or Symptom'"):
        read("MRCONSO.RRF", MRCONSO, semantic_types=("Signs or Symptoms",))


def test_snomed(read, tmp_path):
    name, current = (
        "sct2_Description_Full-en_INT_20210131.txt",
        ['"Feeling" sick (stomach)', "Nausea"],
    )
    assert read(name, RF2) == sorted([*current, "Dropsy", "Heparin"])
    concepts = "id\teffectiveTime\tactive\tmoduleId\tdefinitionStatusId\n30\t20200131\t0\t9\t9\n"
    (tmp_path / "sct2_Concept_Full_INT_20210131.txt").write_text(concepts)
    assert read(name, RF2, semantic_types=("finding",)) == current


def test_meddra(read):
    assert read("llt.asc", LLT) == ["Itching"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.obo", OBO[: OBO.index("ache")], {}, "line 11: This is not a line of OBO"),
        ("a.obo", OBO, {"subtrees": ("X:9",)}, "no term 'X:9'"),
        ("MRCONSO.RRF", MRCONSO[:-9], {}, "line 5"),
        ("d.txt", RF2[:-9], {}, "line 7"),
        ("llt.asc", LLT[:-9], {}, "line 2"),
        ("a.txt", "rash", {"subtrees": ("X:1",)}, "--subtree does not apply"),
        ("a.txt", "rash", {"labels": ()}, "--label"),
        ("a.txt", "# Nothing yet\n", {}, "No terms"),
        ("a.csv", "code,words\n1,rash\n", {}, "--column"),
        ("a.csv", "code,words\n1,rash\n", {"columns": ("word",)}, "Did you mean 'words'"),
        ("a.owl", '<?xml version="1.0"?>\n<rdf>', {}, "not read from XML"),
    ],
)
def test_bad_input(read, name, content, options, message):
    with pytest.raises(AlnerError, match=message):
        read(name, content, **options)


@pytest.mark.parametrize(
    ("name", "held", "left_out"),
    [
        ("symp.obo", {"abdominal cramp", "stomach cramp"}, "obsolete arrested moulting"),
        ("doid-nci-subset.obo", {"Lambert-Eaton syndrome", "LEMS", "ALL"}, "DOID:4"),
        ("drugbank_vocabulary.csv", {"Lepirudin", "Cétuximab", "R-hirudin"}, "DB00001"),
    ],
)
def test_published_vocabularies(name, held, left_out):
    terms = set(read_terms(TermSource(shared(f"lexicons/{name}")), None, ["ADE"], TYPES)["ADE"])
    assert held < terms
    assert left_out not in terms
