import { posix } from "node:path";

import { commands, EventEmitter, type ExtensionContext, Uri, window, workspace } from "vscode";

import { HutchError, inBackground } from "./errors";
import { latestOnly } from "./latestOnly";
import type { Status } from "./protocol";
import type { Server } from "./server/server";
import { plain } from "./text";

const REFRESH_MS = 60_000;

/** The window's roots, each with the status that the server last gave. */
export class Roots {
  all: Status[] = [];

  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly used = new EventEmitter<void>();
  readonly onDidUse = this.used.event;
  private lastUsed: string | undefined;
  readonly refresh = latestOnly(() => this.load());

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
  ) {
    // Nothing announces a killed restore, a change of settings or the passing of time.
    const clock = setInterval(this.refresh, REFRESH_MS);
    const settings = workspace.createFileSystemWatcher("**/.hutch.toml");
    const settingsChanged = () => {
      server.settingsChanged();
      this.refresh();
    };
    context.subscriptions.push(
      server.onDidChange(this.refresh),
      workspace.onDidChangeWorkspaceFolders(this.refresh),
      { dispose: () => clearInterval(clock) },
      settings,
      settings.onDidCreate(settingsChanged),
      settings.onDidChange(settingsChanged),
      settings.onDidDelete(settingsChanged),
    );
  }

  /** The root of the active file or of its diff, or the only one. */
  current(): Status | undefined {
    const file = window.activeTextEditor?.document.uri.with({ scheme: "file", query: "" });
    return (file && this.around(file)) ?? (this.all.length === 1 ? this.all[0] : undefined);
  }

  /** The root that the status bar is about. Where no file decides, it stays with the person's last command. */
  inView(): Status | undefined {
    return (
      this.current() ??
      this.all.find((root) => root.workspace === this.lastUsed) ??
      this.all.find((root) => root.openTurns.length) ??
      this.all[0]
    );
  }

  use(root: string): void {
    this.lastUsed = root;
    this.used.fire();
  }

  /** Among several roots, `text` gets the name of the one that it is about. */
  named(text: string, root: string): string {
    return this.all.length > 1 ? `${rootName(root)}: ${text}` : text;
  }

  /** The innermost root that holds a file. */
  around(file: Uri): Status | undefined {
    const around = this.all.filter((root) => contains(Uri.parse(root.workspace), file));
    return around.sort((one, other) => other.workspace.length - one.workspace.length)[0];
  }

  /** The current root's URI; where there is none, the person picks. */
  async choose(): Promise<string | undefined> {
    this.all = await this.ask();
    if (!this.all.length)
      throw new HutchError("No open folder can be a workspace.", "Open a project's folder.");
    const current = this.current();
    if (current) return current.workspace;
    const items = this.all.map((root) => ({
      label: rootName(root.workspace),
      description: plain(Uri.parse(root.workspace).fsPath),
      root,
    }));
    return (await window.showQuickPick(items, { title: "Which folder?" }))?.root.workspace;
  }

  private async load(): Promise<void> {
    try {
      this.all = this.server.state === "running" ? await this.ask() : [];
    } finally {
      const canRedo = this.all.some((root) => root.redo.length);
      inBackground(commands.executeCommand("setContext", "hutch.canRedo", canRedo));
      this.changed.fire();
    }
  }

  /** A stray file's folder counts only if it has a history. */
  private async ask(): Promise<Status[]> {
    const { workspaces } = await this.server.request("hutch/state", {});
    const folders = workspace.workspaceFolders ?? [];
    return workspaces.filter(
      (root) => root.store ?? folders.some(({ uri }) => contains(Uri.parse(root.workspace), uri)),
    );
  }
}

export function rootName(root: string): string {
  return plain(posix.basename(Uri.parse(root).path));
}

export function fileIn(root: string, path: string): Uri {
  return Uri.joinPath(Uri.parse(root), path);
}

export function contains(folder: Uri, file: Uri): boolean {
  return `${file.toString()}/`.startsWith(folder.toString().replace(/\/?$/, "/"));
}
