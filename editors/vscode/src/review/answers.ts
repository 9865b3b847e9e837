import { window } from "vscode";

import type { Hutch } from "../flows/hutch";
import { pick } from "../flows/pick";
import type { Kept } from "../protocol";
import { rootName } from "../roots";
import { plain } from "../text";
import { filesAfter, leave, selectedHunks, shownFile, step } from "./cursor";
import { type Chosen, chosen, summaryOf } from "./hunks";
import type { Pending, PendingFile } from "./pending";
import { activeLayout, closeFinishedDiffs, showAll } from "./tabs";

export type Verdict = "keep" | "reject";

const NOTICE_MS = 4000;

/** Keeping and rejecting, and moving on afterwards. */
export class Answers {
  private lastKeptIn: string | undefined;

  constructor(
    private readonly hutch: Hutch,
    private readonly pending: Pending,
  ) {}

  /** From a lens, a link or a row. The cursor stays where it is. */
  async named(verdict: Verdict, { workspace, ids }: Chosen): Promise<void> {
    const before = this.pending.files;
    if (verdict === "keep") await this.keep({ workspace, ids });
    else await this.hutch.restores.applyAtOnce("hutch.reject", { workspace, ids });
    await this.dropFinished(before);
  }

  async atCursor(verdict: Verdict): Promise<void> {
    const editor = window.activeTextEditor;
    const file = editor && (await shownFile(this.pending, editor.document.uri));
    const hunks = file ? selectedHunks(editor, file) : [];
    if (!file || !hunks.length) return notify("No pending hunk is under the cursor");
    const layout = activeLayout();
    await this.named(verdict, chosen(file, hunks));
    const left = this.pending.listed(file.uri)?.hunks;
    if (left?.some(({ id }) => id === hunks[0]?.id)) return;
    if (left) await step(this.pending, 1);
    else if (layout !== "all") await leave(this.pending, file.uri, 1, layout);
  }

  /** From an editor's title or a key, for the file that is shown. */
  async shown(verdict: Verdict, side = window.activeTextEditor?.document.uri): Promise<void> {
    const file = side && (await shownFile(this.pending, side));
    if (!file) return notify("Nothing is pending in this file");
    const layout = activeLayout();
    await this.wholeFile(verdict, file);
    if (layout !== "all" && !this.pending.listed(file.uri)) await leave(this.pending, file.uri, 1, layout);
  }

  /** Naming a hunk answers whether it is the agent's, so an uncertain one goes by its file and is asked about. */
  async wholeFile(verdict: Verdict, file: PendingFile): Promise<void> {
    if (verdict === "keep" || !file.hunks.some((hunk) => hunk.uncertain))
      return this.named(verdict, chosen(file, file.hunks));
    const before = this.pending.files;
    await this.hutch.restores.review("hutch.reject", { workspace: file.workspace, path: file.path });
    await this.dropFinished(before);
  }

  /** A keep is of what the view lists. A reject shows its plan first. */
  async all(verdict: Verdict): Promise<void> {
    const before = this.pending.files;
    const roots = [...new Set(before.map((file) => file.workspace))];
    if (!roots.length) return notify("Nothing waits for review");
    const filesIn = (root: string) => before.filter((file) => file.workspace === root);
    const items = roots.map((value) => ({
      label: rootName(value),
      description: summaryOf(filesIn(value)),
      value,
    }));
    const workspace =
      roots.length > 1 ? await pick("Which folder?", "Each has its own review", items) : roots[0];
    if (!workspace) return;
    const ids = filesIn(workspace).flatMap((file) => file.hunks.map(({ id }) => id));
    if (verdict === "keep") await this.keep({ workspace, ids });
    else await this.hutch.restores.review("hutch.reject", { workspace, all: true });
    await this.dropFinished(before);
  }

  async undoKeep(): Promise<void> {
    const workspace = this.lastKeptIn ?? (await this.hutch.roots.choose());
    if (!workspace) return;
    report(await this.hutch.server.execute("hutch.keep", { workspace, undo: true }));
    await this.pending.load();
    if (activeLayout() === "all") await showAll(this.pending.files);
  }

  private async keep(hunks: Chosen): Promise<void> {
    report(await this.hutch.server.execute("hutch.keep", hunks));
    this.lastKeptIn = hunks.workspace;
  }

  /** A file that has nothing left leaves the diffs, and the one after it comes to the top. */
  private async dropFinished(before: PendingFile[]): Promise<void> {
    await this.pending.load();
    const finished = before.filter(({ uri }) => !this.pending.listed(uri)).map(({ uri }) => uri);
    if (!finished.length) return;
    if (activeLayout() === "all") await showAll(filesAfter(this.pending.files, finished[0], 1));
    await closeFinishedDiffs(finished);
  }
}

/** In the status bar, as review is made of many small steps. */
export function notify(message: string): void {
  window.setStatusBarMessage(plain(message), NOTICE_MS);
}

function report({ outcome, summary }: Kept): void {
  if (outcome === "stale") void window.showWarningMessage(`${plain(summary)}.`);
  else notify(summary);
}
