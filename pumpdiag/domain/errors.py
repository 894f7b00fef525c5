"""Trouble that the user can mend."""

from collections.abc import Sequence


class InputError(Exception):
    """One message naming the file, the place, the cause and the remedy."""

    def __init__(
        self,
        cause: str,
        remedy: str = "",
        file: str = "",
        place: str = "",
        setting: str = "",
        choices: Sequence[str] = (),
        command: str = "",
    ) -> None:
        # Every argument goes to Exception, so that the error survives leaving a worker process.
        super().__init__(cause, remedy, file, place, setting, tuple(choices), command)
        self.cause, self.remedy, self.file, self.place = cause, remedy, file, place
        self.setting = setting
        """The `--set` key that would settle it, if there is one."""
        self.choices = tuple(choices)
        """The values of `setting` that fit, where more than one reading does."""
        self.command = command
        """The command that carries out the remedy, such as `learn`, if there is one."""

    def __str__(self) -> str:
        where = ", ".join(filter(None, [self.file, self.place]))
        what = " ".join(filter(None, [self.cause, self.remedy]))
        return f"{where}: {what}" if where else what


class MissingColumnError(InputError):
    """`setting` names a column that the file does not have."""


class ProjectError(InputError):
    """The project folder cannot be opened or saved."""
