import {
  type Disposable,
  ProcessExecution,
  Task,
  tasks,
  TaskScope,
  Range,
  Uri,
  window,
  workspace as editor,
} from "vscode";

import { HutchError } from "../errors";
import { fileIn } from "../roots";
import { findCommandLine } from "../server/find";
import type { Server } from "../server/server";
import { age, dotted, plain } from "../text";
import type { Command, Hutch } from "./hutch";
import { type Choice, pick, section } from "./pick";

const SCHEME = "hutch-version";
const MOST_MATCHES = 500;
const AUTHORS: Record<string, string> = { first: "first seen", person: "you" };
const SHELL = process.platform === "win32" ? ["cmd.exe", "/d", "/c"] : ["/bin/sh", "-c"];

interface Version {
  workspace: string;
  checkpoint: string;
  path: string;
}

/** Read-only documents, each a file at a checkpoint. */
export function provideVersions(server: Server): Disposable {
  return editor.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: async (uri) =>
      (await server.execute("hutch.cat", JSON.parse(uri.query) as Version)).text ?? "(not text)",
  });
}

/** Questions to history: a file's versions, a search, and bisect. */
export function askCommands({ server, roots, sideBySide }: Hutch): Record<string, Command> {
  let lastCommand = "";

  const fileHistory = async () => {
    const file = window.activeTextEditor?.document.uri;
    if (file?.scheme !== "file") throw new HutchError("No file is active.", "Open one first.");
    const path = file.toString();
    const { versions } = await server.execute("hutch.log", { workspace: path, path });
    const items = versions.reverse().map(({ change, turn, author, at, checkpoint }) => ({
      label: dotted(turn ? `turn ${turn}` : (AUTHORS[author] ?? author), change),
      description: dotted(age(at), plain(checkpoint)),
      value: change === "deleted" ? undefined : checkpoint,
    }));
    const checkpoint = await pick(
      "File History",
      items.length ? "Open a version" : "None is recorded",
      items,
    );
    if (checkpoint) await open(file, { workspace: path, checkpoint, path }, 1);
  };

  const searchHistory = async () => {
    const workspace = await roots.choose();
    const prompt = "A regular expression, to find in every version, prompt, command and reply";
    const pattern = workspace && (await window.showInputBox({ title: "Search History", prompt }));
    if (!workspace || !pattern) return;
    const found = await server.execute("hutch.grep", { workspace, pattern, limit: MOST_MATCHES });
    const lines = found.matches.map(({ text, path, story, checkpoint, line }) => ({
      label: plain(text),
      detail: dotted(plain(path), story),
      value: () => open(fileIn(workspace, path), { workspace, checkpoint, path }, line),
    }));
    const said = found.turns.map(({ text, turn, field }) => ({
      label: plain(text),
      detail: `turn ${turn}, ${field}`,
      value: () => sideBySide.showAll({ workspace, turn }),
    }));
    const items: Choice<() => Promise<void>>[] = [
      ...section("In files", lines),
      ...section("In turns", said),
    ];
    const more = found.more ? ` (${found.more} more are not shown)` : "";
    const show = await pick(
      "Search History",
      items.length ? `Open a match${more}` : "Nothing matches",
      items,
    );
    await show?.();
  };

  const bisect = (flags: string[]) => async () => {
    if (!editor.isTrusted)
      throw new HutchError("Bisect runs the project's code.", "Trust this folder first.");
    const workspace = await roots.choose();
    const prompt = "A command that fails now and used to pass, such as pytest -x";
    const command = workspace && (await window.showInputBox({ title: "Bisect", prompt, value: lastCommand }));
    if (!workspace || !command) return;
    lastCommand = command;
    const words = ["bisect", ...flags, "--", ...SHELL, command];
    const run = new ProcessExecution(findCommandLine(server.program), words, {
      cwd: Uri.parse(workspace).fsPath,
    });
    const task = new Task({ type: "process" }, TaskScope.Workspace, "Bisect", "Hutch", run);
    task.presentationOptions = { focus: true };
    await tasks.executeTask(task);
  };

  return { fileHistory, searchHistory, bisect: bisect([]), bisectInPlace: bisect(["--in-place"]) };
}

async function open(file: Uri, version: Version, line: number): Promise<void> {
  const uri =
    version.checkpoint === "now" ? file : file.with({ scheme: SCHEME, query: JSON.stringify(version) });
  await window.showTextDocument(uri, { selection: new Range(line - 1, 0, line - 1, 0) });
}
