"""How each real agent is set up and started, and how the model calls its tools."""

import json
import sqlite3
import sys
from contextlib import closing

from tests.agents.real.rig import PROGRAMS, SECONDS, URL, RealAgent


class Codex(RealAgent):
    name = "codex"
    messages_key = "input"
    command_sign = "$"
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

    def install(self, *options, program="hutch"):
        """With what the person then does in /hooks."""
        super().install(*options, program=program)
        assert "/hooks" in self.diagnosis()["problems"][0]["mend"]
        listing = (
            "import json; from hutch_ls.agents.codex_server import codex_server\n"
            "with codex_server('.') as ask: print(json.dumps(ask('hooks/list', {})))"
        )
        with open(self.home / ".codex/config.toml", "a") as config:
            if "--mcp" in options:  # Or it would not wait, and the scripted model is quicker than any start.
                config.write(f"required = true\nstartup_timeout_sec = {SECONDS}\n")
                config.write('default_tools_approval_mode = "approve"\n')
            for hook in json.loads(self.run(sys.executable, "-c", listing))["data"][0]["hooks"]:
                config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def command(self, prompt, resume):
        return ["codex", "exec", *resume, prompt]

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        return {"name": "apply_patch", "input": patch}

    def shell(self, command):
        return {"name": "exec_command", "input": {"cmd": command, "yield_time_ms": 30000}}

    def mcp(self, tool, **arguments):
        return {"namespace": "mcp__hutch", "name": tool, "input": arguments}


class Gemini(RealAgent):
    name = "gemini"
    messages_key = "contents"
    resume = "gemini --resume {}"
    mcp_name = "mcp_hutch_{}"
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
    resume = "opencode --session {}"
    mcp_name = "hutch_{}"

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
        return ["opencode", "run", *resume, *([f"--command={prompt[1:]}"] if prompt[0] == "/" else [prompt])]

    def edit(self, path, old, new):
        return {"name": "edit", "input": {"filePath": path, "oldString": old, "newString": new}}

    def shell(self, command):
        return {"name": "bash", "input": {"command": command, "description": "scripted"}}


class Copilot(RealAgent):
    name = "copilot"
    resume = "copilot --resume={}"
    mcp_name = "hutch-{}"

    @property
    def variables(self):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_MODEL": "m",
            # It unpacks itself there, which takes longer than a turn.
            "COPILOT_PKG_CACHE_HOME": str(PROGRAMS.parent / "cache"),
        }

    def settings(self):
        return {".copilot/config.json": json.dumps({"trustedFolders": [str(self.root)], "banner": "never"})}

    def command(self, prompt, resume):
        return ["copilot", "--allow-all-tools", *resume, "-p", prompt]

    def edit(self, path, old, new):
        return {"name": "edit", "input": {"path": str(self.root / path), "old_str": old, "new_str": new}}

    def shell(self, command):
        return {"name": "bash", "input": {"command": command, "description": "scripted"}}

    def subagent(self, prompt):
        arguments = {"description": "help", "prompt": prompt, "agent_type": "general-purpose", "name": "help"}
        return {"name": "task", "input": arguments}


class Qwen(RealAgent):
    name = "qwen"
    resume = "qwen --resume {}"

    @property
    def variables(self):
        return {"OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "m"}

    def settings(self):
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "tools": {"useRipgrep": False},
            # These ask the model on their own, and would take steps out of its script.
            "memory": {"enableManagedAutoMemory": False, "enableAutoSkill": False},
            "ui": {"enableFollowupSuggestions": False},
        }
        return {".qwen/settings.json": json.dumps(settings)}

    def command(self, prompt, resume):
        return ["qwen", "--yolo", *resume, "-p", prompt]

    def read(self, path):
        return {"name": "read_file", "input": {"file_path": str(self.root / path)}}

    def edit(self, path, old, new):
        arguments = {"file_path": str(self.root / path), "old_string": old, "new_string": new}
        return {"name": "edit", "input": arguments}

    def shell(self, command, **options):
        return {"name": "run_shell_command", "input": {"command": command, **options}}

    def subagent(self, prompt):
        arguments = {"description": "help", "prompt": prompt, "subagent_type": "general-purpose"}
        return {"name": "agent", "input": {**arguments, "run_in_background": False}}

    def mcp(self, tool, **arguments):
        return {"name": "tool_call", "input": {"name": f"mcp__hutch__{tool}", "arguments": arguments}}


class Pi(RealAgent):
    name = "pi"
    resume = "pi --session {}"

    @property
    def variables(self):
        return {"PI_OFFLINE": "1"}

    def settings(self):
        provider = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": "dummy"}
        # pi has no permission dialog. People add one like this, here named so as to come after Hutch's.
        gate = """export default (pi) => pi.on("tool_call", async ({ input }, { ui }) => {
            if (input.command?.startsWith("uname") && (await ui.select("Run it?", ["Yes"])) !== "Yes")
                return { block: true, terminate: true };
        });"""
        return {
            ".pi/agent/models.json": json.dumps(
                {"providers": {"fake": {**provider, "models": [{"id": "m"}]}}}
            ),
            ".pi/agent/settings.json": json.dumps({"defaultProvider": "fake", "defaultModel": "m"}),
            ".pi/agent/extensions/permissions.js": gate,
        }

    def command(self, prompt, resume):
        return ["pi", "--approve", *resume, "-p", prompt]

    def edit(self, path, old, new):
        return {"name": "edit", "input": {"path": path, "edits": [{"oldText": old, "newText": new}]}}

    def shell(self, command):
        return {"name": "bash", "input": {"command": command}}

    def subagent(self, prompt):
        """It has none of its own. Extensions start another pi, as this does."""
        return self.shell(f"exec pi --no-session -p {prompt}")

    def mcp(self, tool, **arguments):
        code = f"return await tools.mcp__hutch__{tool}({json.dumps(arguments)})"
        return {"name": "codemode", "input": {"code": code}}
