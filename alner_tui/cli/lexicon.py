"""`alner lexicon`."""

from pathlib import Path
from typing import Annotated

import typer

from alner_tui.cli.options import HERE, ProjectFolder
from alner_tui.cli.reading import Encoding, flag, listed, print_notices
from alner_tui.cli.tables import print_table, printable

app = typer.Typer(no_args_is_help=True, help="Add, list and remove lists of known terms.")

Names = list[str] | None


@app.command()
def add(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of terms.")],
    project: ProjectFolder = HERE,
    label: Annotated[Names, flag("TYPE,...", "The entity type of its terms.")] = None,
    format_: Annotated[
        str | None,
        flag(
            "F",
            "list, table, obo, umls, snomed, meddra or omop. By default, recognised.",
            "--format",
        ),
    ] = None,
    column: Annotated[Names, flag("NAME,...", "A table's columns of terms.")] = None,
    subtree: Annotated[Names, flag("ID,...", "OBO: only these terms, and all below them.")] = None,
    semantic_type: Annotated[
        Names,
        flag(
            "T,...",
            "UMLS: only these semantic types, such as T184. SNOMED CT: tags, such as disorder.",
            "--semantic-type",
            "--semantic-types",
        ),
    ] = None,
    domain: Annotated[Names, flag("D,...", "OMOP: only these domains, such as Drug.")] = None,
    language: Annotated[str, flag("CODE", "UMLS: the language of the terms.")] = "ENG",
    encoding: Encoding = None,
) -> None:
    """Add the terms in a file to an entity type.

    The file can be a list, a table, an OBO ontology, or a release of UMLS, SNOMED CT, MedDRA or the
    OMOP vocabularies.
    """
    from alner_tui.formats.plumbing.files import unpacked_name
    from alner_tui.lexicon.sources import read_terms
    from alner_tui.lexicon.term_files import TermSource
    from alner_tui.store import Project
    from alner_tui.store.lexicons import add_lexicon

    target = Project(project)
    types = target.types()
    spelled = {name.casefold(): types.current(name) for name in (*types.former, *types.names)}
    labels = [n if n in types.names else spelled.get(n.casefold(), n) for n in listed(label)]
    choices = tuple(listed(column)), tuple(subtree or ()), tuple(semantic_type or ())
    source = TermSource(file, encoding, *choices, language, tuple(domain or ()))
    terms = read_terms(source, format_, labels, types.names)
    chosen = [*sorted(labels), *(item for items in choices for item in items), *source.domains]
    origin = " ".join([str(file.resolve()), *chosen, language * (language != "ENG")]).strip()
    stored, replaced = add_lexicon(target, unpacked_name(file).stem, origin, terms)
    print_notices(source.notices)
    counts = ", ".join(f"{len(own):,} terms for {name}" for name, own in terms.items())
    print(f"{'Replaced' if replaced else 'Added'} the lexicon {stored.name}: {counts}.")


@app.command("list")
def list_(project: ProjectFolder = HERE) -> None:
    """List the project's lexicons."""
    from alner_tui.lexicon.lexicon import starter_terms
    from alner_tui.store import Project
    from alner_tui.store.lexicons import stored_lexicons

    target = Project(project)
    types = target.types()
    rows = [
        [stored.name, types.name_of(int(type_id)), f"{count:,}", stored.origin]
        for stored in stored_lexicons(target)
        for type_id, count in stored.counts.items()
    ]
    if target.settings().starter_lexicons:
        for name, terms in starter_terms([*types.names, *types.former]).items():
            rows.append(["(starter)", types.current(name), f"{len(terms):,}", "built in"])
    if rows:
        print_table(["name", "type", "terms", "from"], rows, left=4)
    else:
        print(f"There are no lexicons. Next: alner lexicon add -p {project} FILE --label TYPE")


@app.command()
def remove(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Its name, from `lexicon list`.")],
    project: ProjectFolder = HERE,
) -> None:
    """Remove a lexicon. For the built-in ones, set starter_lexicons to false in alner.yaml."""
    from alner_tui.store import Project
    from alner_tui.store.lexicons import remove_lexicon

    remove_lexicon(Project(project), name)
    print(f"Removed the lexicon {printable(name)}.")
