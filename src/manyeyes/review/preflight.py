"""Everything that can be checked for free, and the plan, before anything is spent."""

import asyncio
from dataclasses import dataclass, replace

from manyeyes.channels.cost import Estimate, fit_budget, refuse_over_budget
from manyeyes.channels.describe import plan_json, plan_lines
from manyeyes.channels.plan import Plan, make_plan
from manyeyes.core.places import shipped
from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.wording import count
from manyeyes.documents.material import Material
from manyeyes.drivers.signals import interrupt, on_signals
from manyeyes.engine.assignment import Assignment
from manyeyes.engine.context import Context
from manyeyes.engine.engine import Engine
from manyeyes.record.run_log import RunLog
from manyeyes.report.shared.wording import left_out_lines
from manyeyes.review.options import Options
from manyeyes.review.prompts.builder import PromptBuilder
from manyeyes.review.prompts.instructions import load_instructions
from manyeyes.review.source import fitting_preset
from manyeyes.review.steps.challenge import CLAIM_TOKENS


@dataclass(frozen=True)
class Prepared:
    options: Options
    brief: PromptBuilder
    plan: Plan
    estimate: Estimate
    lanes: list[Assignment]


def prepare(
    context: Context, options: Options, material: Material, record: RunLog, plan: Plan | None = None
) -> Prepared:
    size = f"{count(len(material.pieces), 'file')}, {count(sum(len(p.text) for p in material.pieces), 'character')}"
    record.check("document", True, size)
    system = options.system or ("" if options.ask else fitting_preset(material))
    instructions = load_instructions(system, options.question, options.marker, ask=options.ask)
    record.check("preset", True, instructions.name)
    plan = plan or make_plan(context.registry, options.selection, context.machine)
    record.sections["plan"] = plan_json(plan)
    brief = PromptBuilder(material, instructions, options, context.gate(options.policy))
    record.check("privacy gate", True, "no secret would be sent")
    if material.pieces:
        record.console.show(f"Reviewing {material.name} ({size}, {instructions.name} preset)")
        record.console.log(f"Reviewing {size} ({instructions.name} preset)")
    for line in left_out_lines(material.left_out):
        record.console.say(f"  {line}")
    for note in brief.notes():
        record.console.show(f"  Note: {note}")
    if not plan.seats:
        plan = _offer_embedded(context, options, record) or plan
    own_words = system and not (shipped("presets") / f"{system}.md").exists()
    if own_words and any(seat.channel.embedded for seat in plan.seats):
        record.console.say("  Note: the embedded model keeps to its own short instructions, and is not given yours")
    lanes = [lane for seat in plan.seats for lane in brief.lanes(seat, brief.room(seat))]
    return announce(context, options, brief, plan, lanes, record)


def announce(
    context: Context, options: Options, brief: PromptBuilder, plan: Plan, lanes: list[Assignment], record: RunLog
) -> Prepared:
    """Prices the lanes that are still to run, shows the plan, and refuses one that cannot go ahead."""
    load: dict[str, list[int]] = {seat.channel.name: [] for seat in plan.seats}
    for lane in lanes:
        if not lane.ok and lane.seat.channel.name in load:
            load[lane.seat.channel.name].append(lane.task.tokens)
    again = {name: [tokens + CLAIM_TOKENS for tokens in calls if options.challenge] for name, calls in load.items()}
    plan, estimate = fit_budget(plan, {name: calls + again[name] for name, calls in load.items()}, options.limit)
    fitted = {seat.channel.name: seat for seat in plan.seats}
    for lane in lanes:
        lane.seat = fitted.get(lane.seat.channel.name, lane.seat)
    record.sections["plan"] = plan_json(plan)
    record.console.say("\n".join(plan_lines(plan, estimate, context.registry, load)))
    if options.challenge and plan.seats:
        record.console.say("Note: --challenge may call each reviewer once more; the costs above include that")
    if not plan.seats and not (lanes and all(lane.ok for lane in lanes)):
        raise StopError(Exit.REFUSED, *(plan.problems or _nobody(plan)))
    record.add(*plan.problems)
    record.check("keys and programs", not plan.problems, f"{count(len(plan.startable), 'channel')} ready")
    seated = len({lane.name for lane in lanes if not lane.seat.channel.never_read})
    if options.required(seated) > seated:
        unmet = f"--min-reviews {options.min_reviews} cannot be met" if seated else "no seat counts"
        record.console.say(f"Note: {unmet}, so the result will be inconclusive")
    refuse_over_budget(plan, estimate)
    record.check("budget", True, f"likely {estimate.likely:.4f}, at most {estimate.ceiling:.4f} USD")
    return Prepared(options, brief, plan, estimate, lanes)


async def probe_all(engine: Engine, plan: Plan, record: RunLog) -> None:
    """For a dry run. In a real one each CLI is probed in its own lane, so that it delays nobody else."""
    channels = [channel for channel in plan.startable.values() if channel.agent]
    broken = set()
    for channel, problem in zip(channels, await asyncio.gather(*map(engine.probes.trouble, channels)), strict=True):
        probe = await engine.probes.probe(channel)
        if probe.fault:
            broken.add(channel.name)
        record.check(channel.name, not problem, problem.detail if problem else f"{channel.agent} {probe.version}")
        if problem:
            record.add(problem)
            record.console.problem(problem)
    if broken == plan.startable.keys():
        raise StopError(Exit.REFUSED, Problem("no_channel", "no channel of the plan can start"))


def _offer_embedded(context: Context, options: Options, record: RunLog) -> Plan | None:
    channel = next((channel for channel in context.registry.channels.values() if channel.embedded), None)
    selection = options.selection
    chose_others = selection.only or selection.route
    if not channel or not channel.enabled or chose_others or options.dry_run or not record.console.can_ask:
        return None
    plan = make_plan(context.registry, replace(selection, also=(channel.name,)), context.machine)
    size = f"{channel.embedded[0].download_gb:g} GB"
    question = f"No key or agent CLI was found. Use a small local model instead (a one-time download of {size})?"
    with on_signals(interrupt):  # the question blocks
        return plan if plan.seats and record.console.confirm(question) else None


def _nobody(plan: Plan) -> list[Problem]:
    """With one kind of obstacle, that is the problem; with many, it is that nothing is set up."""
    asked = [skip.barrier.reason for skip in plan.skipped if skip.wanted]
    if len(set(asked)) == 1 and asked[0].endswith(("--local-only", "(--no-training)")):
        fix = "Choose another channel (`manyeyes channels`), or run without that flag or setting."
        return [Problem("no_channel", f"every selected channel is ruled out: {asked[0]}", fix=fix)]
    obstacles = [skip.barrier.problem for skip in plan.skipped if skip.barrier.problem]
    embedded = next((skip.channel.name for skip in plan.skipped if skip.channel.embedded), None)
    fix = f"Set a key or install an agent CLI (see `manyeyes doctor`), or try a small local model: --only {embedded}"
    nobody = Problem("no_channel", "no selected channel can run, so nothing was sent", fix=fix if embedded else "")
    return [*obstacles, nobody] if len(obstacles) <= 4 else [nobody]
