import { type ExtensionContext, type TextDocument, Uri, workspace } from "vscode";

import { explain } from "../errors";
import type { BufferUpdate, UpdateResult } from "../protocol";
import { holds, setText } from "./edit";
import { reload, reloadsByItself, tabOf } from "./reload";
import { SaveGuard } from "./saveGuard";

const BOMS: Record<string, string> = { utf8bom: "efbbbf", utf16le: "fffe", utf16be: "feff" };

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

  /** One at a time, also across roots, since a reload has to borrow the active editor. */
  update(updates: BufferUpdate[]): Promise<(UpdateResult & { uri: string })[]> {
    return Promise.all(
      updates.map((update) => {
        const result = this.queue
          .then(() => this.apply(update))
          .catch((error: unknown): UpdateResult => ({ status: "failed", reason: explain(error) }));
        this.queue = result;
        return result.then((outcome) => ({ uri: update.uri, ...outcome }));
      }),
    );
  }

  private async apply({ uri, expected, text, exists }: BufferUpdate): Promise<UpdateResult> {
    const file = Uri.parse(uri);
    const open = workspace.textDocuments.find((document) => fileOf(document)?.toString() === file.toString());
    if (unsavedText(open) !== expected) return { status: "changed", text: unsavedText(open) };
    if (text === null && !(open && (open.isDirty || tabOf(open)))) return { status: "updated" };

    const document =
      open ?? (await workspace.openTextDocument(exists ? file : file.with({ scheme: "untitled" })));
    const changed = (): UpdateResult => ({ status: "changed", text: unsavedText(document) });
    const disk = exists ? await readDisk(file, document) : undefined;
    const stale = disk && !document.isDirty && !(await reloadsByItself(document, disk.text));
    if (unsavedText(document) !== expected) return changed();

    // What the buffer is known to hold. Anything else is typing, which the server must merge first.
    let held = expected ?? disk?.text ?? document.getText();
    const replace = async (wanted: string) => holds(document, held) && (await setText(document, wanted));
    if (stale || (document.isDirty && (text === null || disk?.otherEncoding))) {
      // An edit first, as it keeps the cursor.
      if (document.isDirty && disk && !((await replace(disk.text)) && holds(document, disk.text)))
        return changed();
      if (!(await reload(document))) return changed();
      held = disk?.text ?? document.getText();
    }
    if (text !== null && !(await replace(text))) return changed();
    if (document.isDirty && exists) await this.saveGuard.accept(file);
    return { status: "updated" };
  }
}

/** A buffer for a file that is not on disk is `untitled:`, with the file's path. */
function fileOf({ uri }: TextDocument): Uri | undefined {
  const isFile = uri.scheme === "file" || (uri.scheme === "untitled" && uri.path.startsWith("/"));
  return isFile ? uri.with({ scheme: "file" }) : undefined;
}

function unsavedText(document: TextDocument | undefined): string | null {
  return document?.isDirty ? document.getText() : null;
}

/** Undefined where there is no text to show, such as for a binary file. */
async function readDisk(file: Uri, document: TextDocument) {
  try {
    const bytes = await workspace.fs.readFile(file);
    const start = Buffer.from(bytes.subarray(0, 3)).toString("hex");
    const marked = Object.entries(BOMS).find(([, bom]) => start.startsWith(bom))?.[0];
    const otherEncoding = marked ? marked !== document.encoding : document.encoding === "utf8bom";
    const text = await workspace.decode(bytes, { encoding: marked ?? document.encoding });
    return { text, otherEncoding };
  } catch {
    return undefined;
  }
}
