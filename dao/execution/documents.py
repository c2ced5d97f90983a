"""Records the lineage of each PDF that an agent reads."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from dao.config.agent import AgentConfig
from dao.config.model import OPENAI_ENDPOINT
from dao.execution.journal import TaskJournal
from dao.store import names
from dao.tools.child.documents import Documents
from dao.tools.jail import Jail
from dao.tools.sandbox import Sandbox, ToolError


@dataclass(frozen=True)
class PdfRecorder:
    config: AgentConfig
    jail: Jail
    context: Path
    journal: TaskJournal

    async def __call__(self, written_path: str) -> None:
        from dao.decisions.extraction import record_pdf
        from dao.decisions.lineage import origin_of

        source = Documents(self.context).find(written_path)
        name = source.relative_to(self.context).as_posix()
        manifest = self.journal.folder / names.PREPROCESSED / f"{names.slug(name)}.json"
        if manifest.exists():
            return
        # A child of its own, which no model-written code has touched.
        sandbox = Sandbox(self.jail, self.context, self.config.tool_timeout_seconds)
        try:
            pages = await sandbox.call("pdf_pages", path=name)
        except ToolError as error:
            self.journal.notice(f"The lineage of {name} is not recorded: {error}")
            return
        finally:
            await sandbox.close()
        model = self.config.model
        # The agent's own model has seen the text already.
        own = origin_of(model.endpoint or OPENAI_ENDPOINT) if model and model.provider != "scripted" else "loopback"
        origins = (
            list(dict.fromkeys([own, "loopback"]))
            if self.config.document_egress is None
            else self.config.document_egress
        )
        record_pdf(
            manifest, name, source, f"pypdfium2 {version('pypdfium2')}", pages, self.journal.redactor.text, origins
        )
