"""Cause and fix for every problem code. CHANNEL in a fix stands for the channel's name."""

from typing import Literal, NamedTuple


class Entry(NamedTuple):
    cause: str
    fix: str
    advised_flag: Literal["", "--only", "--skip"] = ""  # which the fix tells the user to give to a round


CATALOGUE = {
    "no_key": Entry(
        "The provider's API key is not set, or is still a placeholder.",
        "Set the key; `manyeyes doctor` lists the variables.",
    ),
    "no_binary": Entry(
        "The program is not installed, not on PATH, or cannot be started.",
        "Install it, or give its path in the <AGENT>_BIN variable.",
    ),
    "no_channel": Entry(
        "No selected channel has what it needs on this machine.",
        "Set one API key or install one agent CLI; `manyeyes doctor` lists them.",
    ),
    "not_logged_in": Entry("The agent CLI has no login.", "Start the CLI once by itself and log in."),
    "cli_changed": Entry(
        "This version of the agent CLI lacks a flag that manyeyes needs.",
        "Update the CLI and manyeyes; until then, use --skip CHANNEL.",
        advised_flag="--skip",
    ),
    "auth": Entry(
        "The vendor rejected the key or login: it is wrong, expired, or lacks access.",
        "Make a new key at the vendor, or log in again.",
    ),
    "quota": Entry(
        "The account's credit, subscription or daily allowance is used up.",
        "Add credit or wait for the reset; until then, use --skip CHANNEL.",
        advised_flag="--skip",
    ),
    "rate_limited": Entry(
        "The vendor is limiting how often this account may call.",
        "Wait a minute, then rerun with --only CHANNEL.",
        advised_flag="--only",
    ),
    "unknown_model": Entry(
        "The model was retired, is misspelled, or is not offered to this account.",
        "Choose another with --set CHANNEL=MODEL.",
    ),
    "too_long": Entry(
        "The prompt does not fit the model's context.",
        "Split the document, or choose a model with a larger context.",
    ),
    "bad_request": Entry(
        "The vendor rejected a parameter of the request.",
        "Correct the channel's field that the message names, usually `effort` or `max_tokens`.",
    ),
    "vendor_error": Entry(
        "The vendor or its program failed on its side.",
        "Rerun later with --only CHANNEL; check the vendor's status page if it lasts.",
        advised_flag="--only",
    ),
    "network": Entry(
        "The server could not be reached, or the connection broke.",
        "Check the connection, the proxy and the provider's base_url; start the server if it is local.",
    ),
    "timeout": Entry(
        "The reviewer did not finish before its deadline.",
        "Rerun with --only CHANNEL and a larger --timeout.",
        advised_flag="--only",
    ),
    "truncated": Entry(
        "The answer was cut off before its end marker.",
        "Rerun that channel alone (--only CHANNEL), or split the document.",
        advised_flag="--only",
    ),
    "overflow": Entry(
        "The reviewer's output passed the size limit; it was probably looping.",
        "Rerun with --only CHANNEL, or use another model.",
        advised_flag="--only",
    ),
    "empty": Entry(
        "The reviewer ended without an answer.",
        "Rerun with --only CHANNEL, or use another model.",
        advised_flag="--only",
    ),
    "refused": Entry(
        "The model declined, was filtered, or said that it could not read the material.",
        "Reword the request as verification rather than advice, or use --system legal-research.",
    ),
    "echo": Entry(
        "The reviewer repeated the prompt instead of answering it.",
        "Use a stronger model; for a command, check that it prints the answer and not its input.",
    ),
    "tool_denied": Entry(
        "The agent reached for a tool, was denied, and dropped its turn.",
        "Rerun with --only CHANNEL, adding to --question that all it needs is in the prompt.",
        advised_flag="--only",
    ),
    "max_turns": Entry(
        "The agent used up its turns before it answered.",
        "Raise the `max_turns` field of CHANNEL.",
    ),
    "cancelled": Entry(
        "The call was stopped before it finished.",
        "Rerun with --only CHANNEL if you want its review.",
        advised_flag="--only",
    ),
    "secret": Entry(
        "The text that would be sent holds a secret, so nothing was sent.",
        "Remove the secret, and rotate it if it is real; --mask-secrets sends a copy without it.",
    ),
    "personal_data": Entry(
        "The text holds personal data, and the policy is to refuse it, so nothing was sent.",
        "Remove it, or use --pii mask to send placeholders in its place.",
    ),
    "over_budget": Entry(
        "The call would have cost more than --max-cost allows, so it was not made.",
        "Raise --max-cost, choose fewer or cheaper channels, or send less.",
    ),
    "bad_input": Entry(
        "An argument or an input cannot be used.", "Correct it; `manyeyes COMMAND --help` shows the usage."
    ),
    "not_found": Entry("GitHub has no such repository or pull request, or hides it.", "Check the name and the token."),
    "no_verdict": Entry("The overseer gave no verdict, or more than one.", "Try again, or choose another overseer."),
    "bad_edit": Entry(
        "The change does not fit the files, or touches what the pipeline never changes.",
        "Try again with another implementer, or make the change by hand.",
    ),
    "not_approved": Entry(
        "Only a patch that the overseer approved, exactly as it was approved, is applied.",
        "`manyeyes pipeline show ID` shows where the task stands.",
    ),
    "limit": Entry(
        "The task reached one of the pipeline's limits.",
        "Start a smaller task, or raise the limit in the `pipeline` section of settings.yaml.",
    ),
    "stopped": Entry("`pipeline stop` is in force.", "Run `manyeyes pipeline resume`."),
    "bad_config": Entry("A configuration file has an error.", "Correct the field that the message names."),
    "disk": Entry(
        "A file could not be written: the disk is full, or the folder is not writable.",
        "Free some space, or choose another folder with --out.",
    ),
    "crash": Entry("A bug in manyeyes.", "Report it, and attach diagnostics.json."),
}
