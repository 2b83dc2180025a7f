"""Alibaba's Qwen Code. It has no editing mode here, since it writes outside its working folder."""

import re
from collections.abc import Iterator

from manyeyes.agents.base import Agent, Decoder, Job, Launch, agent_fault, exit_fault, option
from manyeyes.core.events import End, Event, Fault, Note, Restart, Served, Text, Thinking, ToolCall, Usage
from manyeyes.core.lookup import Json, count_at, objects_at, text_at

_KEY = "DASHSCOPE_API_KEY"
_BASE_URL = "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"
_TOOLS = (
    "read_file,edit,notebook_edit,run_shell_command,get_goal,update_goal,agent,list_agents,skill,tool_call,tool_search,"
    "cron_create,cron_delete,cron_list,enter_worktree,exit_worktree,loop_wakeup,read_mcp_resource,record_artifact,"
    "report_findings,send_message,task_stop,web_fetch"
)
_OWN_WORDS = (
    ("not_logged_in", "No auth type is selected|Missing API key"),
    ("max_turns", "max session turns"),
    ("tool_denied", "max-tool-calls|tool-call budget"),
    ("empty", "empty response"),
    ("truncated", "without a finish reason"),
    ("network", "API Error: terminated"),
)


def launch(job: Job) -> Launch:
    instructions = job.scratch / "system.md"
    args = ["-o", "stream-json", "--chat-recording=false", "--approval-mode", "default", "--exclude-tools", _TOOLS]
    # Its list of tools grows with each version. A budget of none stops those that we have not heard of.
    args += ["--max-tool-calls", "0", "--max-session-turns", str(job.channel.max_turns)]
    args += option("-m", job.channel.model)
    env = {"QWEN_USAGE_STATISTICS_ENABLED": "false", "QWEN_SYSTEM_MD": str(instructions)}
    if job.channel.paid:  # it takes its key from OpenAI's variable, whose own value must never go to Alibaba
        args += ["--bare", "--auth-type", "openai"]
        env |= {"OPENAI_API_KEY": job.env.get(_KEY, ""), "OPENAI_BASE_URL": job.env.get("OPENAI_BASE_URL", _BASE_URL)}
    else:  # --bare would hide the stored login
        args += ["--safe-mode"]
    if "@" in job.user:  # on stdin it would attach files, or at best change the spaces and line ends around each `@`
        files = {instructions: f"{job.system}\n\n{job.user}"}
        return Launch(args, stdin="Answer the request above, as instructed.", env=env, files=files)
    return Launch(args, stdin=job.user, env=env, files={instructions: job.system})


class QwenDecoder(Decoder):
    def __init__(self) -> None:
        self._used_tool = False

    def decode(self, data: Json) -> Iterator[Event]:
        if data.get("type") == "assistant":
            yield Served(text_at(data, "message", "model"))
            for block in objects_at(data, "message", "content"):
                yield from self._block(block)
        elif data.get("type") == "result":
            yield Usage(count_at(data, "usage", "input_tokens"), count_at(data, "usage", "output_tokens"))
            for denial in objects_at(data, "permission_denials"):
                yield Note(f"denied tool: {text_at(denial, 'tool_name')}")
            if data.get("is_error"):
                yield _named(agent_fault(text_at(data, "error", "message") or "it failed with no message"))
            yield End(text_at(data, "subtype"))

    def _block(self, block: Json) -> Iterator[Event]:
        if block.get("type") == "text":
            if self._used_tool:
                yield Restart()
            self._used_tool = False
            yield Text(re.sub(r"\[API Error: [^\n]{0,2000}\]\Z", "", text_at(block, "text")))
        elif block.get("type") == "tool_use":
            self._used_tool = True
            yield ToolCall(text_at(block, "name"))
        else:
            yield Thinking(len(text_at(block, "thinking")))

    def stderr_line(self, line: str) -> Iterator[Event]:
        """It would wait a minute and more, ten times over, even for a quota."""
        if waiting := re.match(r"Retrying in \d+s \(attempt \d+/\d+\): (.+)", line):
            yield agent_fault(waiting[1])

    def exited(self, exit_code: int | None, stderr: str) -> Iterator[Event]:
        yield _named(exit_fault(exit_code, stderr))


def _named(fault: Fault) -> Fault:
    code = next((code for code, words in _OWN_WORDS if re.search(words, fault.detail)), None)
    return Fault(code, fault.detail) if code else fault


AGENT = Agent(
    name="qwen",
    install="npm install -g @qwen-code/qwen-code (with Node 22 or later)",
    login="qwen",
    launch=launch,
    decoder=QwenDecoder,
    key_env=(_KEY,),
    pass_env=("QWEN_HOME", "BAILIAN_CODING_PLAN_API_KEY"),
    flags=lambda _: ("--bare", "--safe-mode", "--chat-recording", "--exclude-tools", "--max-tool-calls"),
    still_sees="the provider and keys in its own settings and .env files, unless the channel is paid",
)
