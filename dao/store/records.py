"""The versioned JSON files of a run, and the one way in which they are read and written."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, Final, Literal, TypeVar, get_args

from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field, ValidationError

from dao.errors import FileError, NewerFormatError
from dao.store.files import FileContent, read_json, to_json, write_atomically

RunStatus = Literal["running", "interrupted", "stopped", "finished"]
TaskStatus = Literal["pending", "running", "waiting", "succeeded", "failed", "cancelled", "unreadable"]
SandboxMode = Literal["auto", "required", "off"]
TimeoutAction = Literal["continue", "cancel"]
StopCause = Literal["ctrl_c", "cancelled", "refused", "error"]
Arm = Literal["guided", "control"]
AnyCase = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
ASSISTANT_AGENT = "assistant"
"""The type of an agent that called our tools from outside, and so can't be started again."""
EXPLAIN_SECONDS = 60.0
"""How long a run's failures are explained for, when it has just been scored."""
AUDIT_SECONDS = 60.0
"""How long `dao report` audits for."""
UNDER_WAY = ("pending", "running", "waiting")
# Nothing that we measure comes near it, and sums and squares of smaller figures stay finite.
_LARGEST_FIGURE = 1e100
_NUMBERS: Final = (int, float)


class Record(BaseModel):
    """A kind of file whose format changes overrides this default."""

    format_version: int = 1


class DatasetLocation(BaseModel):
    """Paths are relative to the run folder, so that a run and its dataset can move together."""

    name: str
    task_root: str | None
    gold_root: str | None
    database: str | None = Field(default=None, exclude_if=lambda database: database is None)
    """A path, or a URL without its password."""


class RunAttempt(BaseModel):
    """One process's time as the owner. One that was killed has no end."""

    started: AwareDatetime
    ended: AwareDatetime | None = None
    dao_version: str
    workers: int
    stopped_by: StopCause | None = None
    detail: str | None = None
    retried: list[str] = Field(default_factory=list, exclude_if=lambda task_ids: not task_ids)
    """The tasks that it started over, since they had failed for a model error."""


class Repeat(BaseModel):
    group: str
    number: int
    of: int


class SourcePlan(BaseModel):
    """Where a rerun comes from."""

    run: str
    """The folder beside this one."""
    plan: str
    approved: AwareDatetime
    """Tells the plan from one with the same id in a later run of the same name."""
    arm: Arm
    guidance: dict[str, str]


class Manifest(Record):
    run_id: str
    status: RunStatus
    agent: str
    model: str | None
    scripted: bool
    started: AwareDatetime
    ended: AwareDatetime | None = None
    tasks: list[str]
    dataset: DatasetLocation
    agent_folder: str
    """Relative to the run folder. The paths in the configuration start there."""
    snapshot_digest: str
    sandbox: Literal["bubblewrap", "none"]
    attempts: list[RunAttempt] = Field(min_length=1)
    repeat: Repeat | None = None
    from_snapshot: str | None = None
    source_plan: SourcePlan | None = None

    @property
    def retried(self) -> list[str]:
        return list(dict.fromkeys(task_id for attempt in self.attempts for task_id in attempt.retried))


class RunArguments(BaseModel):
    tasks: list[str] = Field(default_factory=list)
    limit: int | None = None
    workers: int = Field(default=4, ge=1)
    sandbox: SandboxMode = "auto"
    evaluate: bool = True
    explain_seconds: float = Field(
        default=EXPLAIN_SECONDS, ge=0, le=86_400, exclude_if=lambda it: it == EXPLAIN_SECONDS
    )
    guided: bool = False
    checkpoint_timeout: float = Field(default=60, ge=0, allow_inf_nan=False)
    on_timeout: TimeoutAction = "continue"
    screen: dict[str, str] | None = None
    """The pin of the binding that screens plans."""
    auto_approve: bool = False


class PromptVersion(BaseModel):
    path: str
    digest: str
    body: str
    front_matter: dict[str, Any]


class GitState(BaseModel):
    commit: str
    dirty: bool


class SnapshotMetadata(BaseModel):
    agent_config: dict[str, Any]
    prompt_version: PromptVersion | None = None
    redacted_fields: list[str] = Field(default_factory=list)
    secret_sources: dict[str, str] = Field(default_factory=dict)
    dao_version: str
    arguments: RunArguments
    git: GitState | None = None


class Prices(BaseModel, extra="forbid"):
    """For a million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)
    cached_input: float | None = Field(default=None, ge=0, allow_inf_nan=False, exclude_if=lambda price: price is None)

    def cost(self, input_tokens: int, cached_tokens: int, output_tokens: int) -> float:
        """Without a price of its own, cached input costs what other input does."""
        cached = 0 if self.cached_input is None else min(cached_tokens, input_tokens)
        paid = (input_tokens - cached) * self.input + cached * (self.cached_input or 0) + output_tokens * self.output
        return paid / 1_000_000


class RunConfig(Record):
    metadata: SnapshotMetadata

    @property
    def prices(self) -> Prices | None:
        try:
            return Prices.model_validate(self.metadata.agent_config["model"]["prices"])
        except (KeyError, TypeError, ValidationError):
            return None


Model = TypeVar("Model", bound=BaseModel)


def now() -> datetime:
    return datetime.now(UTC)


def read_record(path: Path, kind: type[Model]) -> Model:
    return parse_record(path, read_json(path), kind)


def parse_plain_record(content: FileContent, kind: type[Model]) -> Model:
    """For a kind that holds none of an agent's own values, which pydantic can parse alone in half the time."""
    with suppress(ValidationError):
        record = kind.model_validate_json(content.data)
        is_known = getattr(record, "format_version", 0) <= kind.model_fields["format_version"].default
        if is_known and _find_wild_number(record) is None:
            return record
    return parse_record(content.path, content.json(), kind)


def parse_record(path: Path, document: object, kind: type[Model]) -> Model:
    version = document.get("format_version") if isinstance(document, dict) else None
    if issubclass(kind, Record) and isinstance(version, int):
        newest = kind.model_fields["format_version"].default
        if version > newest:
            cause = f"has format version {version}, and this dao reads up to {newest}; upgrade data-agent-observatory"
            raise NewerFormatError(path, cause)
    try:
        record = kind.model_validate(document)
    except ValidationError as error:
        raise FileError(path, f"is not in the expected form ({first_problem(error)})") from None
    if (place := _find_wild_number(record)) is not None:
        raise FileError(path, f"is not in the expected form ({place[1:]}: is infinite, too large or not a number)")
    return record


def _find_wild_number(value: Any) -> str | None:
    """Where it is. Pydantic lets NaN and Infinity into a float, and nothing could then be added up or written."""
    kind: type = type(value)
    parts = value if kind is dict or kind is list or kind is tuple else getattr(value, "__dict__", {})
    for key in value if kind is dict else range(len(value)) if parts is value else _figures_in(kind):
        if (part := parts[key]) is None:
            continue
        if type(part) in _NUMBERS:
            if not -_LARGEST_FIGURE < part < _LARGEST_FIGURE:
                return f".{key}"
        elif (place := _find_wild_number(part)) is not None:
            return f".{key}{place}"
    return None


@cache
def _figures_in(kind: type) -> list[str]:
    """The fields that are typed to hold numbers. An agent's own values may be of any size."""

    def may_hold(hint: Any) -> bool:
        is_model_with_numbers = hasattr(hint, "model_fields") and bool(_figures_in(hint))
        return hint in _NUMBERS or is_model_with_numbers or any(map(may_hold, get_args(hint)))

    return [name for name, field in getattr(kind, "model_fields", {}).items() if may_hold(field.annotation)]


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, problem['loc']))}: {message}" if problem["loc"] else message


def record_text(record: BaseModel) -> str:
    return to_json(record.model_dump(mode="json"), indent=2) + "\n"


def write_record(path: Path, record: BaseModel) -> None:
    write_atomically(path, record_text(record))
