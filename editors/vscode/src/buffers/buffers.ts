import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

import { type ExtensionContext, type TextDocument, Uri, workspace } from "vscode";

import { explain } from "../errors";
import type { BufferUpdate, UpdateResult } from "../protocol";
import { holds, setText } from "./edit";
import { reload, reloadsByItself, tabOf } from "./reload";
import { SaveGuard } from "./saveGuard";

const BOMS: Record<string, string> = { utf8bom: "efbbbf", utf16le: "fffe", utf16be: "feff" };
const TYPING_PAUSE_MS = 300;
const TYPING_LIMIT_MS = 5000;

/** Reports unsaved text to the server, and brings buffers into line with a restore. */
export class Buffers {
  private readonly saveGuard: SaveGuard;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(context: ExtensionContext) {
    this.saveGuard = new SaveGuard(context);
  }

  unsaved(): { uri: string; text: string }[] {
    return workspace.textDocuments.flatMap((document) => {
      const uri = fileOf(document)?.toString();
      return uri && document.isDirty ? [{ uri, text: document.getText() }] : [];
    });
  }

  /** A notebook's cells are not the text of its file, so their unsaved changes cannot be recorded. */
  unrecordable(): Uri[] {
    return workspace.notebookDocuments
      .filter(({ uri, isDirty }) => isDirty && uri.scheme === "file")
      .map(({ uri }) => uri);
  }

  /** One at a time, also across roots, since a reload has to borrow the active editor. */
  update(updates: BufferUpdate[]): Promise<(UpdateResult & { uri: string })[]> {
    const deadline = Date.now() + TYPING_LIMIT_MS;
    return Promise.all(
      updates.map(async (update) => {
        const applied = this.queue.then(() => this.apply(update));
        this.queue = applied.catch(() => undefined);
        const { uri } = update;
        try {
          if (await applied) return { uri, status: "updated" };
          return { uri, status: "changed", text: await textAtNextPause(Uri.parse(uri), deadline) };
        } catch (error) {
          return { uri, status: "failed", reason: explain(error) };
        }
      }),
    );
  }

  /** False if the person has typed, which the server must merge first. */
  private async apply({ uri, expected, text, exists, behind }: BufferUpdate): Promise<boolean> {
    const file = Uri.parse(uri);
    const open = documentOf(file);
    if (unsavedText(open) !== expected) return false;
    if (behind && open && text !== null) return setText(open, text);
    if (text === null && !(open && (open.isDirty || tabOf(open)))) return true;

    const document =
      open ?? (await workspace.openTextDocument(exists ? file : file.with({ scheme: "untitled" })));
    const bytes = exists ? readBytes(file) : undefined;
    const encoding = bytes ? encodingOf(bytes, document) : document.encoding;

    let held = expected;
    if (held === null || text === null || encoding !== document.encoding) {
      const disk = bytes && (await workspace.decode(bytes, { encoding }).then(undefined, () => undefined));
      if (!(await followDisk(document, held, disk))) return false;
      held = disk ?? document.getText();
    }
    if (text !== null && !(holds(document, held) && (await setText(document, text)))) return false;
    if (text && !exists && !document.isDirty) return markUnsaved(document);
    if (document.isDirty && exists) await this.saveGuard.accept(file);
    return true;
  }
}

/** Makes a buffer clean. `disk` is undefined for a file that is gone or binary. False if the person has typed. */
async function followDisk(
  document: TextDocument,
  expected: string | null,
  disk: string | undefined,
): Promise<boolean> {
  if (expected === null && (disk === undefined || (await reloadsByItself(document, disk))))
    return !document.isDirty;
  if (unsavedText(document) !== expected) return false;
  // An edit first, as it keeps the cursor.
  if (expected !== null && disk !== undefined && !((await setText(document, disk)) && holds(document, disk)))
    return false;
  return reload(document);
}

/** VS Code can hold a gone file's text long after its tab has closed. Only an edit brings the tab back. */
async function markUnsaved(document: TextDocument): Promise<boolean> {
  const text = document.getText();
  return (await setText(document, `${text} `)) && setText(document, text);
}

/** Answered between two keystrokes, the text would be out of date again before the server had merged it. */
async function textAtNextPause(file: Uri, deadline: number): Promise<string | null> {
  let version;
  while (version !== documentOf(file)?.version && Date.now() < deadline) {
    version = documentOf(file)?.version;
    await pause(TYPING_PAUSE_MS);
  }
  return unsavedText(documentOf(file));
}

function documentOf(file: Uri): TextDocument | undefined {
  return workspace.textDocuments.find((document) => fileOf(document)?.toString() === file.toString());
}

/** A buffer for a file that is not on disk is `untitled:`, with the file's path. */
function fileOf({ uri }: TextDocument): Uri | undefined {
  const isFile = uri.scheme === "file" || (uri.scheme === "untitled" && uri.path.startsWith("/"));
  return isFile ? uri.with({ scheme: "file" }) : undefined;
}

function unsavedText(document: TextDocument | undefined): string | null {
  return document?.isDirty ? document.getText() : null;
}

function readBytes(file: Uri): Buffer | undefined {
  try {
    return readFileSync(file.fsPath);
  } catch {
    return undefined; // Such as a folder in the file's place.
  }
}

/** A restore can bring a byte order mark back, or take it away. */
function encodingOf(bytes: Buffer, document: TextDocument): string {
  const start = bytes.subarray(0, 3).toString("hex");
  const marked = Object.entries(BOMS).find(([, bom]) => start.startsWith(bom))?.[0];
  return marked ?? (document.encoding === "utf8bom" ? "utf8" : document.encoding);
}
