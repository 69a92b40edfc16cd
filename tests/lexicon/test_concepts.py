"""Concepts, acronyms and eponyms, and the vocabularies that careless or unquoted files hold."""

import shutil
from pathlib import Path

import pytest

from alner_tui.errors import AlnerError
from alner_tui.lexicon import Lexicon
from alner_tui.lexicon.concepts import Concept, Concepts, ConceptTable
from alner_tui.lexicon.sources import read_terms
from alner_tui.lexicon.term_files import TermSource
from alner_tui.store import Project
from alner_tui.store.lexicons import project_concepts
from alner_tui.text import Example, Sentence, Span
from tests.helpers import alner
from tests.lexicon.test_sources import LLT, MRCONSO, RF2

INPUTS = Path(__file__).parents[1] / "inputs"
SHORT = INPUTS / "notes" / "abbreviations"


def read(path, label="ADE", **options):
    return read_terms(TermSource(path, **options), None, [label], ["ADE", "Drug"])[label]


def marked(lexicon, text):
    return [text[span.start : span.end] for span in lexicon.match([Sentence(0, text)])[0]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ((SHORT / "note.txt").read_text("utf-8"), ["ALL"]),
        (
            (SHORT / "eponyms.txt").read_text("utf-8"),
            ["Crohn’s disease", "Crohns disease", "Crohn disease", "Parkinson's disease"],
        ),
        ("Two PEs, AIDS and MS; first AID, hearing aids, M, 5 ms.", ["PEs", "AIDS", "MS"]),
        ("TAKES ALL HER PILLS AS TOLD, FOR PE AND ALL.", ["PE", "ALL"]),
        ("PARKINSON'S DISEASE", ["PARKINSON'S DISEASE"]),
    ],
)
def test_acronyms_and_eponyms(text, expected):
    assert (
        marked(Lexicon.of(("ADE", term) for term in read(SHORT / "Disease.txt")), text) == expected
    )


def test_a_possessive_is_marked_only_where_the_term_has_it():
    lexicon = Lexicon.of(("A", t) for t in ("Crohn's", "Down's", "warfarin", "Graves disease"))
    text = "Crohn's, Crohns, went down, warfarin's effect, Graves' disease, warfarin'"
    assert marked(lexicon, text) == ["Crohn's", "Crohns", "warfarin", "Graves' disease", "warfarin"]


def test_capitals_make_no_acronym_where_everything_is_in_capitals(tmp_path):
    (file := tmp_path / "a.txt").write_text("RASH\nABDOMINAL PAIN\nALL\n")
    assert marked(Lexicon.of(("A", t) for t in read(file)), "all rash, ALL") == ["rash", "ALL"]
    grown = Lexicon().grown([Example(Sentence(0, "HAS A RASH"), (Span(6, 10, "A"),))])
    assert marked(grown, "a rash") == ["rash"]


@pytest.mark.parametrize(
    ("name", "content", "term", "concept"),
    [
        ("MRCONSO.RRF", MRCONSO, "Eruption", ("C0000001", "Rash")),
        ("d.txt", RF2, '"Feeling" sick (stomach)', ("10", "Nausea")),
        (
            "llt.asc",
            LLT + "10000009$Pruritus$10000009$$$$$$$Y$$",
            "Itching",
            ("10000009", "Pruritus"),
        ),
        ("a.csv", "code,term\nR21,rash\nR21,exanthem\n", "exanthem", ("R21", "rash")),
        ("a.csv", "brand name,generic name\nLasix,furosemide\n", "Lasix", ("", "furosemide")),
        ("a.csv", "term,synonyms\nrash,exanthem|spots\n", "spots", ("", "rash")),
        ("a.csv", "term,synonyms\nmitral stenosis,MS\nmultiple sclerosis,MS\n", "MS", None),
        ("a.csv", "term,synonyms\nhives,rash\nrash,spots\n", "rash", ("", "rash")),
        ("a.csv", "term\nrash\n", "rash", None),
        ("a.obo", '[Term]\nid: X:1\nname: rash {by="a"} ! b\n', "rash", ("X:1", "rash")),
        ("a.obo", '[Term]\nid: X:1\nname: hives\nsynonym: "rash" BROAD []\n', "rash", None),
    ],
)
def test_a_term_keeps_its_concept(tmp_path, name, content, term, concept):
    (tmp_path / name).write_text(content)
    assert read(tmp_path / name)[term] == concept


@pytest.mark.parametrize("name", ["noscope", "oldtag", "xref"])
def test_careless_synonyms_are_read(name):
    rash = Concept("X:1", "skin rash")
    assert read(INPUTS / "formats" / f"obo_{name}.obo") == {"exanthem": rash, "skin rash": rash}


def test_a_careless_line_costs_that_line(tmp_path):
    assert list(read(INPUTS / "formats/obo_brace.obo")) == ["2-{[3-oxo]amino}acid", "bis{amino}"]
    (file := tmp_path / "a.obo").write_text('[Term]\nid: X:1\nsynonym: "spots []\nname: rash\n')
    source = TermSource(file)
    assert list(read_terms(source, None, ["ADE"], [])["ADE"]) == ["rash"]
    assert source.notices == {"lines that could not be read left out": 1}


def test_omop_takes_one_domain_and_no_invalid_concept():
    plain, quoted = (INPUTS / "formats" / n / "CONCEPT.csv" for n in ("athena", "athena_quote"))
    assert read(plain, "Drug") == read(quoted, "Drug") == {"aspirin": ("1", "aspirin")}
    assert list(read(quoted, "ADE")) == ['"Pins and needles" feeling']
    assert list(read(plain, "Sign", domains=("condition,gender",))) == ["Female", "Headache"]
    with pytest.raises(AlnerError, match=r"--domain\. It has: Condition, Drug, Gender"):
        read(plain, "Sign")


def test_omop_synonyms_and_brands_count_as_their_ingredient(tmp_path):
    rows = {"5": "Ecotrin\tDrug\tRxNorm\tBrand Name\t", "6": "A 81\tDrug\tRxNorm\tBranded Drug\tS"}
    rows["7"] = "A 81, box of 30\tDrug\tNDC\t11-digit NDC\t"
    (file := tmp_path / "CONCEPT.csv").write_text(
        (INPUTS / "formats/athena/CONCEPT.csv").read_text()
        + "".join(f"{code}\t{row}\t{code}\t19700101\t20991231\t\n" for code, row in rows.items())
    )
    (tmp_path / "CONCEPT_SYNONYM.csv").write_text(
        "concept_id\tconcept_synonym_name\tlanguage_concept_id\n"
        "1.0\tacetylsalicylic acid\t4180186\n2\tCephalgia (finding)\t4180186\n4\tolder\t4180186\n"
    )
    (tmp_path / "CONCEPT_RELATIONSHIP.csv").write_text(
        "5\t1\tBrand name of\t19700101\t20991231\t\n5\t6\tBrand name of\t19700101\t20991231\t\n"
        "5\t6\tMaps to\t19700101\t20100101\tD\n"
    )
    aspirin = dict.fromkeys(["aspirin", "acetylsalicylic acid", "Ecotrin"], ("1", "aspirin"))
    assert read(file, "Drug") == {**aspirin, "A 81": ("6", "A 81")}
    assert list(read(file, "ADE")) == ["Cephalgia", "Headache"]


def test_spellings_of_a_mention_share_its_concept():
    terms = {name: Concept("", name) for name in ("Crohn's disease", "drug-induced edema")}
    concepts = Concepts([("A", ConceptTable.build(terms))])
    found = concepts.find("A", ["CROHNS DISEASE", "drug induced\noedema", "edema", ""])
    assert found == [*terms.values(), None, None]
    assert concepts.find("B", ["Crohn's disease"]) == [None]


def test_a_synonym_follows_any_of_its_names_into_the_first_table():
    first, second, third = (
        ("Drug", ConceptTable.build({term: Concept(code, name)}))
        for term, code, name in (
            ("aspirin", "1", "A"),
            ("aspirin", "2", "B"),
            ("ASA", "", "aspirin"),
        )
    )
    assert Concepts([first, second, third]).find("Drug", ["ASA", "aspirin"]) == [("1", "A")] * 2


def test_the_starters_synonyms_take_an_added_lexicons_code(tmp_path):
    project = Project.create(tmp_path / "p", ["ADE", "Drug"])
    (file := tmp_path / "drugs.csv").write_text("code,name,synonyms\nC03,Furosemide,frusemide\n")
    alner("lexicon", "add", "-p", project.root, file)
    for _ in range(2):
        concepts = project_concepts(project, project.settings())
        found = concepts.find("Drug", ["Lasix", "frusemide", "Coumadin", "tea"])
        assert found == [*[("C03", "Furosemide")] * 2, ("", "warfarin"), None]
        assert concepts.find("ADE", ["AKI"]) == [("", "acute kidney injury")]
        shutil.rmtree(project.root / "cache")


def test_snomed_saved_by_a_spreadsheet_is_not_taken_for_a_list(tmp_path):
    (file := tmp_path / "sct2_Description_Snapshot-en_INT.txt").write_text(RF2.replace("\t", ";"))
    with pytest.raises(AlnerError, match="not a line of SNOMED CT RF2"):
        read(file)
