import { statSync, utimesSync } from "node:fs";

import { type ExtensionContext, type Memento, type Uri, workspace } from "vscode";

import { inBackground } from "../errors";

const LONG_AGO = new Date("2000-01-01T00:00:00Z");
const SAVE_LIMIT_MS = 5000;

/**
 * Lets a dirty buffer be saved over the file that a restore wrote, with no "file is newer" prompt.
 *
 * VS Code learns a file's new time only by reverting the buffer, which takes over the active editor and
 * races with typing. Instead, the file is dated back in the instant before the save replaces it, and only
 * if it is still the very version that the buffer accounts for. Any later write prompts as usual.
 */
export class SaveGuard {
  /** Unsaved buffers outlive a window, so this must too. */
  private readonly accepted: Memento;

  constructor(context: ExtensionContext) {
    this.accepted = context.workspaceState;
    context.subscriptions.push(
      workspace.onWillSaveTextDocument(({ document }) => this.dateBack(document.uri)),
      workspace.onDidSaveTextDocument(({ uri }) => {
        if (this.accepted.get(key(uri))) inBackground(this.accepted.update(key(uri), undefined));
      }),
    );
  }

  /** The buffer now accounts for what is on disk. */
  async accept(file: Uri): Promise<void> {
    await this.accepted.update(key(file), version(file));
  }

  private dateBack(file: Uri): void {
    const accepted = this.accepted.get(key(file));
    if (!accepted || accepted !== version(file)) return;
    utimesSync(file.fsPath, new Date(), LONG_AGO);
    const datedBack = version(file);
    setTimeout(() => {
      if (version(file) !== datedBack) return;
      // The save never came, and build tools must still see the file as new.
      utimesSync(file.fsPath, new Date(), new Date());
      inBackground(this.accept(file));
    }, SAVE_LIMIT_MS);
  }
}

function key(file: Uri): string {
  return `accepted ${file.toString()}`;
}

function version(file: Uri): string | undefined {
  const stat = statSync(file.fsPath, { bigint: true, throwIfNoEntry: false });
  return stat && `${stat.ino} ${stat.size} ${stat.mtimeNs}`;
}
