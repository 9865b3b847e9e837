"""The real Codex CLI, Gemini CLI and opencode, in a network namespace that holds only the scripted model."""

import json
import os
import shlex
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tests.agents.real.fake_model import PORT
from tests.support import write

PROGRAMS = Path(__file__).parents[3] / ".tools" / "agents" / "bin"
URL = f"http://127.0.0.1:{PORT}"
SECONDS = 180


class Network:
    """Loopback alone, with the model listening on it."""

    def __init__(self, folder):
        self.folder = folder
        is_root = os.geteuid() == 0
        serve = shlex.join([sys.executable, str(Path(__file__).with_name("fake_model.py")), str(folder)])
        command = ["unshare", "-n" if is_root else "-rn", "sh", "-c", f"ip link set lo up && exec {serve}"]
        self.model = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self.model.stdout.readline() == "ready\n", "cannot make a network namespace"
        user = [] if is_root else ["-U", "--preserve-credentials"]
        self.enter = ["nsenter", "-t", str(self.model.pid), "-n", *user]

    def close(self):
        self.model.kill()
        self.model.communicate()


class RealAgent:
    def __init__(self, network, root):
        assert (PROGRAMS / self.name).exists(), "install the agents first: bash .ci/agents install"
        self.network = network
        self.root = root
        self.home = Path(os.environ["HOME"])
        self.env = {**os.environ, **self.variables, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
        write(self.home, self.settings())

    @contextmanager
    def started(self, command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE):
        """The command in a process group of its own, of which nothing outlives the block."""
        process = subprocess.Popen(
            [*self.network.enter, *command],
            cwd=self.root,
            env={**self.env, "PWD": str(self.root)},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            start_new_session=True,
        )
        with process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, *command):
        with self.started(command) as process:
            output, errors = process.communicate(timeout=SECONDS)
        assert process.returncode == 0, output + errors
        return output

    def hutch(self, *arguments):
        return json.loads(self.run("hutch", *arguments, "--json"))

    def transcripts(self):
        found = {file: file.read_bytes() for file in self.home.glob(self.transcript_files)}
        assert found
        return found

    def conversation(self, request):
        """Without the tools and the instructions."""
        return json.dumps(json.loads(request)[self.messages_key])

    def script(self, *calls):
        write(self.network.folder, {"script.json": json.dumps(calls), "requests.jsonl": ""})

    def turn(self, prompt, *calls, resume=None):
        """Run one prompt where the interactive command `resume` would. Returns the model's first request."""
        self.script(*calls)
        self.run(*self.command(prompt, shlex.split(resume or self.name)[1:]))
        requests = (self.network.folder / "requests.jsonl").read_text().splitlines()
        assert len(requests) == len(calls) + 1
        return requests[0]


class Codex(RealAgent):
    name = "codex"
    messages_key = "input"
    resume = "codex resume {}"
    transcript_files = ".codex/sessions/**/*.jsonl"

    @property
    def variables(self):
        return {"FAKE_KEY": "dummy"}

    def settings(self):
        config = f"""
            model = "gpt-5.5"
            model_provider = "fake"
            approval_policy = "never"
            sandbox_mode = "workspace-write"
            # An interrupted sandbox leaves an empty .git in each folder that it may write.
            sandbox_workspace_write = {{exclude_slash_tmp = true, exclude_tmpdir_env_var = true}}
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            features = {{plugins = false, apps = false, daemon_auto_start = false, daemon_updates = false}}
            [model_providers.fake]
            name = "fake"
            base_url = "{URL}/v1"
            env_key = "FAKE_KEY"
            wire_api = "responses"
            request_max_retries = 0
            stream_max_retries = 0
        """
        return {".codex/config.toml": config}

    def approve_hooks(self):
        """What the person does with /hooks."""
        program = (
            "import json; from hutch_ls.agents.codex_server import codex_server\n"
            "with codex_server('.') as ask: print(json.dumps(ask('hooks/list', {})))"
        )
        with open(self.home / ".codex/config.toml", "a") as config:
            for hook in json.loads(self.run(sys.executable, "-c", program))["data"][0]["hooks"]:
                config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def command(self, prompt, resume):
        return ["codex", "exec", *resume, prompt]

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        return {"name": "apply_patch", "input": patch}

    def shell(self, command):
        return {"name": "exec_command", "input": {"cmd": command, "yield_time_ms": 30000}}


class Gemini(RealAgent):
    name = "gemini"
    messages_key = "contents"
    resume = "gemini --resume {}"
    transcript_files = ".gemini/tmp/*/chats/*.jsonl"

    @property
    def variables(self):
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_CLI_NO_RELAUNCH": "true"}

    def settings(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        return {
            ".gemini/settings.json": "// Offline.\n" + json.dumps(settings, indent=2),
            ".gemini/trustedFolders.json": json.dumps({str(self.root): "TRUST_FOLDER"}),
        }

    def command(self, prompt, resume):
        return ["gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo", *resume, "-p", prompt]

    def edit(self, path, old, new):
        arguments = {"file_path": path, "instruction": "edit", "old_string": old, "new_string": new}
        return {"name": "replace", "input": arguments}

    def shell(self, command):
        return {"name": "run_shell_command", "input": {"command": command}}


class Opencode(RealAgent):
    name = "opencode"
    messages_key = "messages"
    resume = "opencode --session {}"

    @property
    def variables(self):
        features = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE")
        return {"npm_config_offline": "true", **{f"OPENCODE_DISABLE_{name}": "1" for name in features}}

    def settings(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
            "models": {"m": {"tool_call": True, "limit": {"context": 200000, "output": 4000}}},
        }
        settings = {
            "autoupdate": False,
            "share": "disabled",
            "model": "fake/m",
            "small_model": "fake/m",
            "enabled_providers": ["fake"],
            "permission": {"edit": "allow", "bash": {"*": "allow", "uname*": "ask"}},
            "provider": {"fake": provider},
        }
        return {".config/opencode/opencode.json": json.dumps(settings)}

    def transcripts(self):
        with closing(sqlite3.connect(self.home / ".local/share/opencode/opencode.db")) as database:
            found = dict(database.execute("SELECT id, data FROM message UNION SELECT id, data FROM part"))
        assert found
        return found

    def command(self, prompt, resume):
        return ["opencode", "run", *resume, prompt]

    def edit(self, path, old, new):
        return {"name": "edit", "input": {"filePath": path, "oldString": old, "newString": new}}

    def shell(self, command):
        return {"name": "bash", "input": {"command": command, "description": "scripted"}}
