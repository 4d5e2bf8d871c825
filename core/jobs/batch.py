"""Running a plan's jobs, each of which succeeds or fails alone."""

import os
from collections.abc import Generator
from concurrent.futures import Executor, as_completed
from contextlib import ExitStack
from typing import Any

from ..reporting import SILENT, Reporter
from .destination import Destination, option_files
from .job import Job, NoteKeeper, Outcome, run_job
from .plan import Plan
from .processes import WorkerPool

# Memory grows with each take being solved, so a large machine is not filled unless the user asks.
_MOST_DEFAULT_WORKERS = 4


def run_plan(
    plan: Plan,
    reporter: Reporter = SILENT,
    *,
    replacing: str = "none",
    workers: int | None = None,
    executor: Executor | None = None,
    host_settings: dict[str, Any] | None = None,
) -> Generator[Outcome, None, None]:
    """Yield each log's outcome as it is known.

    `replacing` says which files may be overwritten: "none", "outdated" outputs of earlier runs, or "all" but inputs.
    Jobs go to `executor`, else to a pool of `workers` processes; a lone job runs in this process.
    """
    inputs = {file for job in plan.jobs for file in (job.source, *option_files(job.options))} | {*plan.host.inputs}
    destination = Destination(plan.summary, inputs, replacing, host_settings or {})
    with ExitStack() as cleanup:
        if plan.summary:
            plan.summary.path.parent.mkdir(parents=True, exist_ok=True)
            cleanup.callback(plan.summary.tidy)
        pending = []
        for planned in plan.jobs:
            planned.clear_staging()
            try:
                job = destination.remainder(planned)
            except Exception as error:
                yield destination.refuse(planned.outcome().fail(error))
                continue
            if job.outputs:
                pending.append(job)
                cleanup.callback(job.clear_staging)
            else:
                yield planned.outcome("skipped")

        if executor is None and len(plan.jobs) == 1:
            yield from (_deliver(job, run_job(job, reporter), plan, destination, reporter) for job in pending)
            return
        executor = executor or cleanup.enter_context(WorkerPool(workers or _default_workers()))
        futures = {executor.submit(run_job, job): job for job in pending}
        cleanup.callback(lambda: [future.cancel() for future in futures])
        stage = f"Converting {len(pending)} logs"
        reporter.progress(stage, 0)
        for finished, future in enumerate(as_completed(futures), 1):
            job = futures[future]
            try:
                outcome = future.result()
            except Exception as error:
                outcome = job.outcome().fail(error)
            outcome = _deliver(job, outcome, plan, destination, SILENT)
            for note in outcome.notes:
                reporter.note(f"{job.source.name}: {note}")
            reporter.progress(stage, finished / len(pending))
            yield outcome


def _deliver(job: Job, outcome: Outcome, plan: Plan, destination: Destination, reporter: Reporter) -> Outcome:
    """Write what only the host can, and move the staged outputs into place."""
    reporter = NoteKeeper(outcome, reporter)
    try:
        if outcome.status == "done":
            for path in job.host_outputs:
                from ..body.motion import Motion

                motion = Motion.load(job.handover)
                plan.host.write(motion, job.staging / path.name, job.source, job.options, reporter)
            destination.accept(job, outcome, reporter)
            return outcome
    except Exception as error:
        outcome.fail(error)
    finally:
        job.clear_staging()
    return destination.refuse(outcome)


def _default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_DEFAULT_WORKERS)
