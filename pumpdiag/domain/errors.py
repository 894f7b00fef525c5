"""Trouble that the user can mend."""

from collections.abc import Sequence


class InputError(Exception):
    """One message naming the file, the place, the cause and the remedy.

    The texts suit every interface. Each adds its own way to apply `setting` or `command`.
    """

    def __init__(
        self,
        cause: str,
        remedy: str = "",
        file: str = "",
        place: str = "",
        setting: str = "",
        choices: Sequence[str] = (),
        command: str = "",
        alternatives: Sequence[tuple[str, str]] = (),
    ) -> None:
        choices, alternatives = tuple(choices), tuple(alternatives)
        # Every argument goes to Exception, so that the error survives leaving a worker process.
        super().__init__(cause, remedy, file, place, setting, choices, command, alternatives)
        self.cause, self.remedy, self.file, self.place = cause, remedy, file, place
        self.setting = setting
        """The key of the setting that would settle it, or `pump` for the choice of pump."""
        self.choices = choices
        """The values of `setting` that fit, where more than one reading does."""
        self.command = command
        """The command that carries out the remedy, such as `learn`, if there is one."""
        self.alternatives = alternatives
        """Other settings that could settle it, each with its value where that is known."""

    def __str__(self) -> str:
        where = ", ".join(filter(None, [self.file, self.place]))
        what = " ".join(filter(None, [self.cause, self.remedy]))
        return f"{where}: {what}" if where else what


class MissingColumnError(InputError):
    """`setting` names a column that the file does not have."""


class ProjectError(InputError):
    """The project folder cannot be opened or saved."""
