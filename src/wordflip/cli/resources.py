"""`wordflip resources`."""

from typing import Annotated

import typer

resources_app = typer.Typer(help="List, fetch and verify optional lexicons and vectors.")


@resources_app.callback(invoke_without_command=True)
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_all()


@resources_app.command("list")
def list_all() -> None:
    """Show what can be fetched, and what is here."""
    from wordflip.resources import cache_folder, list_resources

    for resource in list_resources():
        state = "fetched" if resource.path.is_file() else "not fetched"
        print(f"{resource.name:<16}{state:<13}{resource.description}")
    print(f"Kept in {cache_folder()}")


@resources_app.command()
def fetch(names: Annotated[list[str], typer.Argument(metavar="NAME...")]) -> None:
    """Download from the makers, once."""
    from wordflip import resources

    for name in names:
        print(resources.fetch(name))


@resources_app.command()
def verify(names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...")] = None) -> None:
    """Check the fetched files. Exit 1 if one is damaged, or a named one is missing."""
    from wordflip import resources

    every = [resource.name for resource in resources.list_resources()]
    states = {name: resources.verify(name) for name in names or every}
    for name, state in states.items():
        print(f"{name:<16}{state}")
    if set(states.values()) - ({"ok"} if names else {"ok", "missing"}):
        raise typer.Exit(1)
