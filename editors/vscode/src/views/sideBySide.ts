import { posix } from "node:path";

import { commands, EventEmitter, type ExtensionContext, Uri, window, workspace } from "vscode";

import type { DiffOptions, FileDiff } from "../protocol";
import { fileIn } from "../roots";
import type { Server } from "../server/server";
import { plain } from "../text";
import { withoutOldNames } from "./renames";

const SCHEME = "hutch";

type Side = "oldText" | "newText";

/** VS Code's diff editors, over read-only documents whose URI says how to fetch them again. */
export class SideBySide {
  private readonly changed = new EventEmitter<Uri>();
  private lastShown = new Map<string, string>();

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
  ) {
    context.subscriptions.push(
      workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: (uri) => this.lastShown.get(uri.toString()) ?? this.fetch(uri),
      }),
    );
  }

  async showFile(options: DiffOptions & { path: string }): Promise<void> {
    const [file] = await this.load(options);
    if (!file) return;
    const title = `${plain(posix.basename(file.diff.path))} (${nameOf(options)})`;
    await commands.executeCommand("vscode.diff", file.before, file.after, title);
  }

  async showAll(options: DiffOptions): Promise<void> {
    const rows = (await this.load(options)).map(({ diff, before, after }) => [
      fileIn(options.workspace, diff.path),
      diff.change === "added" && !diff.renamedFrom ? undefined : before,
      diff.change === "deleted" ? undefined : after,
    ]);
    if (rows.length) await commands.executeCommand("vscode.changes", `Hutch: ${nameOf(options)}`, rows);
  }

  private async load(options: DiffOptions) {
    const { files, skipped } = await this.server.execute("hutch.diff", options);
    if (!files.length) {
      const reason = skipped[0] ? ` ${plain(`${skipped[0].path}: ${skipped[0].reason}`)}` : "";
      void window.showInformationMessage(`No changes to show (${nameOf(options)}).${reason}`);
    }
    this.lastShown = new Map();
    const keep = (diff: FileDiff, side: Side) => {
      const query = JSON.stringify([{ ...options, path: diff.path }, side]);
      const uri = fileIn(options.workspace, diff.path).with({ scheme: SCHEME, query });
      this.lastShown.set(uri.toString(), textOf(diff, side));
      this.changed.fire(uri);
      return uri;
    };
    return withoutOldNames(files).map((diff) => ({
      diff,
      before: keep(diff, "oldText"),
      after: keep(diff, "newText"),
    }));
  }

  private async fetch(uri: Uri): Promise<string> {
    const [options, side] = JSON.parse(uri.query) as [DiffOptions, Side];
    const [diff] = withoutOldNames((await this.server.execute("hutch.diff", options)).files);
    return diff ? textOf(diff, side) : "";
  }
}

/** The turn and file that a side of a diff shows. */
export function shownIn(uri: Uri | undefined): DiffOptions | undefined {
  return uri?.scheme === SCHEME ? (JSON.parse(uri.query) as [DiffOptions])[0] : undefined;
}

function textOf(diff: FileDiff, side: Side): string {
  const absent = diff.change === (side === "oldText" ? "added" : "deleted");
  return diff[side] ?? (absent ? "" : `(not text; ${side === "oldText" ? "before" : "after"} the change)`);
}

function nameOf({ turn, to }: DiffOptions): string {
  if (to) return `since ${plain(String(turn), 40)}`;
  return /^r/.test(String(turn))
    ? `restore ${turn}`
    : `${String(turn).includes(".") ? "action" : "turn"} ${turn}`;
}
