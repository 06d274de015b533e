class StudyError(Exception):
    """The study, or one of its methods, cannot run. The message is one line that says why."""


class MissingExtraError(StudyError):
    def __init__(self) -> None:
        super().__init__(
            "the study extra is not installed. In pantrybot's folder, run "
            "`.venv/bin/pip install -c constraints.txt -e '.[study]'`."
        )
