"""Tools that write a site or a zip, and only under --out."""

from typing import Annotated

from pydantic import Field

from dao.errors import DaoError
from dao.reading.disclosure import Disclosure
from dao.store import names
from mcp_server.replies import Reply
from mcp_server.server import tool
from mcp_server.terms import in_tool_terms
from mcp_server.tools.group import ToolGroup, Warnings, cited

_MOST_LINES = 20


class Site(Reply):
    index: str
    runs: int
    tasks: int
    holds_gold: bool
    warnings: list[str] | None = None


class Evidence(Reply):
    root_digest: str
    zip: str | None = None
    zip_root_digest: str | None = None
    zip_holds_gold: bool | None = None
    allowed_claims: list[str]
    unsupported_claims: list[str]
    missing: list[str] | None = None
    warnings: list[str] | None = None
    citations: list[str]


class Publishing(ToolGroup):
    @tool(writes=True, destructive=True, idempotent=True)
    def build_site(
        self,
        run_ids: list[str] | None = None,
        title: Annotated[str, Field(max_length=200)] = "",
        hide_gold: bool = False,
        show_gold: Annotated[bool, Field(description="Put gold back into a site that was built without.")] = False,
        baseline: str = "",
    ) -> Site:
        """Build the static site, by default of all runs, in place of the last one. Set hide_gold to share it."""
        from dao.actions.build import publish
        from dao.site.build import SiteOptions

        catalog, progress, hidden = self.settings.catalog, Warnings(self.settings), hide_gold or self.settings.hide_gold
        runs = [catalog.find(run_id) for run_id in run_ids] if run_ids else catalog.runs()
        if not runs:
            raise DaoError("There are no runs to build. Start one with launch_run.")
        against = ",".join(str(reader.run.path) for reader in catalog.side(baseline)) if baseline else None
        disclosure = Disclosure.asked(hidden, show_gold)
        options = SiteOptions(self.settings.out / "site", title or None, disclosure, self.settings.runs_dir, against)
        site = publish([run.again() for run in runs], options, None, progress)
        unscored = (f"{run_id} needs evaluate_run." for run_id in (*site.unscored_runs, *site.stale_runs))
        reply = Site(index=str(site.index), runs=site.runs, tasks=site.tasks, holds_gold=not site.gold_hidden)
        reply.warnings = [*progress.messages, *unscored][:_MOST_LINES] or None
        return reply

    @tool(writes=True, destructive=True, idempotent=True)
    def export_evidence(
        self,
        run_id: str,
        baseline: Annotated[str, Field(description="First save a comparison with this run, for good.")] = "",
        zip: bool = False,
        hide_gold: bool = False,
    ) -> Evidence:
        """Write a run's evidence pack in place of its last one, and get the claims that the evidence allows and those
        that it doesn't. zip bundles it with the artifacts and the site, for a judge to check with `dao verify`."""
        from dao.actions.compare import compare_and_save
        from dao.actions.pack import export_pack

        catalog, progress = self.settings.catalog, Warnings(self.settings)
        run = catalog.find(run_id)
        if baseline:
            compare_and_save(catalog.side(baseline), [[catalog(run)]])
        target = self.settings.out / "evidence" / f"{names.slug(run.id)}.zip" if zip else None
        result = export_pack(run, Disclosure.of(hide_gold or self.settings.hide_gold), target, progress)
        bundle = result.zip
        return Evidence(
            root_digest=result.root_digest,
            zip=str(bundle.path) if bundle else None,
            zip_root_digest=bundle.root_digest if bundle else None,
            zip_holds_gold=bundle.holds_gold if bundle else None,
            allowed_claims=[claim.statement for claim in result.claims.allowed],
            unsupported_claims=[f"“{claim.statement}” {claim.reason}" for claim in result.claims.unsupported],
            missing=[*map(in_tool_terms, result.missing[:_MOST_LINES])] or None,
            warnings=progress.messages[:_MOST_LINES] or None,
            citations=[cited(run.id, names.PACK_TEXT)],
        )
