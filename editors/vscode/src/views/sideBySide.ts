import { posix } from "node:path";

import {
  commands,
  EventEmitter,
  type ExtensionContext,
  type TextEditor,
  ThemeColor,
  Uri,
  window,
  workspace,
} from "vscode";

import { latestOnly } from "../latestOnly";
import type { DiffOptions, FileDiff } from "../protocol";
import { fileIn, type Roots } from "../roots";
import type { Server } from "../server/server";
import { dotted, plain } from "../text";
import { rangeOf } from "./hunkMarks";
import { takenBackOf } from "./labels";
import { renameOf, withoutOldNames } from "./renames";

const SCHEME = "hutch";

type Side = "oldText" | "newText";

/** VS Code's diff editors, over read-only documents whose URI says how to fetch them again. */
export class SideBySide {
  private readonly changed = new EventEmitter<Uri>();
  /** The diff of each file that was shown since history last changed, by its options. */
  private readonly known = new Map<string, Promise<FileDiff | undefined>>();

  private readonly struck = window.createTextEditorDecorationType({
    opacity: "0.5",
    textDecoration: "line-through",
  });
  private readonly label = window.createTextEditorDecorationType({
    after: { color: new ThemeColor("editorWarning.foreground"), fontStyle: "italic", margin: "0 0 0 2em" },
  });

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
    roots: Roots,
  ) {
    const redraw = latestOnly(async () => {
      await Promise.all(
        window.visibleTextEditors.filter(({ document }) => shownIn(document.uri)).map((e) => this.draw(e)),
      );
    });
    context.subscriptions.push(
      this.struck,
      this.label,
      workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: async (uri) => textOf(await this.diffAt(uri), parse(uri)[1]),
      }),
      roots.onDidChange(() => {
        this.known.clear();
        redraw();
      }),
      window.onDidChangeVisibleTextEditors(redraw),
      workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === SCHEME && redraw()),
    );
  }

  async showFile(options: DiffOptions & { path: string }): Promise<void> {
    const [file] = await this.load(options);
    if (!file) return;
    const title = `${plain(posix.basename(file.diff.path))} (${dotted(nameOf(options), file.diff.note)})`;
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
    const keep = (diff: FileDiff, side: Side) => {
      const asked = { ...options, path: diff.path };
      const query = JSON.stringify([asked, side]);
      const uri = fileIn(options.workspace, diff.path).with({ scheme: SCHEME, query });
      this.known.set(JSON.stringify(asked), Promise.resolve(diff));
      this.changed.fire(uri);
      return uri;
    };
    return withoutOldNames(files).map((diff) => ({
      diff,
      before: keep(diff, "oldText"),
      after: keep(diff, "newText"),
    }));
  }

  private diffAt(uri: Uri): Promise<FileDiff | undefined> {
    const [options] = parse(uri);
    const key = JSON.stringify(options);
    const diff =
      this.known.get(key) ??
      this.server.execute("hutch.diff", options).then(({ files }) => withoutOldNames(files)[0]);
    this.known.set(key, diff);
    return diff;
  }

  /** Brings one side up to date, and strikes out what has been taken back. */
  private async draw(editor: TextEditor): Promise<void> {
    const { document } = editor;
    const [, side] = parse(document.uri);
    const diff = await this.diffAt(document.uri);
    this.changed.fire(document.uri);

    const hunks = diff && !looksTheSame(diff) ? diff.hunks : [];
    const places = hunks.map(({ takenBack, oldStart, oldLines, newStart, newLines }) => ({
      takenBack,
      line: side === "oldText" ? oldStart : newStart,
      lines: (side === "oldText" ? oldLines : newLines).length,
    }));
    const gone = places.filter(({ takenBack }) => takenBack);
    const labels = gone.map(({ line, lines }) => ({ line, text: lines ? "taken back" : "↑ taken back" }));
    // Where no whole hunk is gone, as in a binary file, the first line that is shown says it for the file.
    const ofFile = dotted(!gone.length && takenBackOf(diff), diff?.note);
    if (ofFile && diff && !looksTheSame(diff)) labels.push({ line: places[0]?.line ?? 1, text: ofFile });

    editor.setDecorations(
      this.struck,
      gone.filter(({ lines }) => lines).map((place) => rangeOf(place, document)),
    );
    const isLabelled = side === (diff?.change === "deleted" ? "oldText" : "newText");
    editor.setDecorations(
      this.label,
      (isLabelled ? labels : []).map(({ line, text }) => {
        const range = rangeOf({ line, lines: 1 }, document);
        return { range: range.with(range.end), renderOptions: { after: { contentText: text } } };
      }),
    );
  }
}

/** The turn and file that a side of a diff shows. With `to`, its `turn` is a checkpoint. */
export function shownIn(uri: Uri | undefined): DiffOptions | undefined {
  return uri?.scheme === SCHEME && uri.query ? parse(uri)[0] : undefined;
}

function parse(uri: Uri): [DiffOptions, Side] {
  return JSON.parse(uri.query) as [DiffOptions, Side];
}

/** Two panes that look alike would explain nothing, so the new one then opens with what did change. */
function textOf(diff: FileDiff | undefined, side: Side): string {
  if (!diff) return "(no change is left)";
  const absent = diff.change === (side === "oldText" ? "added" : "deleted");
  const text =
    diff[side] ?? (absent ? "" : `(not text; ${side === "oldText" ? "before" : "after"} the change)`);
  if (side === "oldText" || !looksTheSame(diff)) return text;
  return `(${dotted("the same text", renameOf(diff), diff.note, takenBackOf(diff))})\n${withoutForm(text)}`;
}

function looksTheSame({ oldText, newText }: FileDiff): boolean {
  return oldText !== null && newText !== null && withoutForm(oldText) === withoutForm(newText);
}

/** VS Code shows neither a byte order mark nor the kind of line end. */
function withoutForm(text: string): string {
  return text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
}

function nameOf({ turn, to }: DiffOptions): string {
  if (to) return `since ${plain(String(turn), 40)}`;
  return /^r/.test(String(turn))
    ? `restore ${turn}`
    : `${String(turn).includes(".") ? "action" : "turn"} ${turn}`;
}
