"""`judges labels`"""

import typer

from judges_app.cli.commands.labels.carry import carry
from judges_app.cli.commands.labels.invites import invite, list_invites, revoke
from judges_app.cli.commands.labels.sheet import held, release, sheet
from judges_app.cli.commands.labels.tables import export_table, import_table

command = typer.Typer(no_args_is_help=True, help="Move labels in and out of the store.")
command.command("import")(import_table)
command.command("export")(export_table)
command.command("carry")(carry)
command.command("sheet")(sheet)
command.command("held")(held)
command.command("release")(release)
command.command("invite")(invite)
command.command("revoke")(revoke)
command.command("invites")(list_invites)
