import {
  commands,
  type DecorationOptions,
  EventEmitter,
  type ExtensionContext,
  MarkdownString,
  OverviewRulerLane,
  Range,
  scm,
  Selection,
  type SourceControl,
  type TextDocument,
  type TextEditor,
  TextEditorRevealType,
  ThemeColor,
  Uri,
  window,
  workspace,
} from "vscode";

import { inBackground } from "../errors";
import type { PlacedHunk, Presented } from "../protocol";
import { contains, type Roots } from "../roots";
import type { Server } from "../server/server";
import { codeBlock, count, plain } from "../text";
import { tint, wordRange } from "./highlights";
import { keepDrawn } from "./redraw";

const BEFORE = "hutch-before";
const MAX_HOVER_LINES = 40;

/** One turn's changes, drawn in the files themselves until it is hidden. */
export class InlineDiff {
  shown: { workspace: string; turn: number } | undefined;

  /** Gives the gutter its marks and peek. It exists only meanwhile, as it also shows under Source Control. */
  private gutter: SourceControl | undefined;
  private readonly beforeChanged = new EventEmitter<Uri>();
  private readonly redraw: () => void;

  private readonly added = tint("insertedLine", {
    overviewRulerColor: new ThemeColor("editorOverviewRuler.addedForeground"),
    overviewRulerLane: OverviewRulerLane.Left,
  });
  private readonly words = tint("insertedText");
  private readonly removed = window.createTextEditorDecorationType({
    after: {
      backgroundColor: new ThemeColor("diffEditor.removedLineBackground"),
      color: new ThemeColor("descriptionForeground"),
      margin: "0 0 0 2em",
    },
  });
  private readonly hovers = window.createTextEditorDecorationType({});

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
    roots: Roots,
  ) {
    this.redraw = keepDrawn(context, roots, () => this.drawAll());
    context.subscriptions.push(
      this.added,
      this.words,
      this.removed,
      this.hovers,
      { dispose: () => this.gutter?.dispose() },
      window.onDidChangeActiveTextEditor(this.redraw),
      workspace.registerTextDocumentContentProvider(BEFORE, {
        onDidChange: this.beforeChanged.event,
        provideTextDocumentContent: (uri) => this.textBefore(uri),
      }),
    );
  }

  show(root: string, turn: number): void {
    this.hide();
    this.shown = { workspace: root, turn };
    this.gutter = scm.createSourceControl("hutch", `Hutch: turn ${turn}`, Uri.parse(root));
    this.gutter.inputBox.visible = false;
    this.gutter.quickDiffProvider = {
      provideOriginalResource: (uri) =>
        uri.scheme === "file" ? uri.with({ scheme: BEFORE, query: `${turn}` }) : undefined,
    };
  }

  hide(): void {
    this.shown = undefined;
    this.gutter?.dispose();
    this.gutter = undefined;
    this.redraw();
  }

  /** The shown turn's hunks in a document, top first. */
  async hunksIn({ uri }: TextDocument): Promise<PlacedHunk[]> {
    const shown = this.shown;
    if (!shown || this.server.state !== "running" || !contains(Uri.parse(shown.workspace), uri)) return [];
    const found = await this.server.request("hutch/hunks", { uri: uri.toString(), turn: shown.turn });
    return found.workspace === shown.workspace ? found.hunks.sort((one, other) => one.line - other.line) : [];
  }

  private async drawAll(): Promise<void> {
    const drawn = await Promise.all(window.visibleTextEditors.map((editor) => this.draw(editor)));
    const active = drawn.some((editor) => editor && editor === window.activeTextEditor);
    inBackground(commands.executeCommand("setContext", "hutch.inline", active));
    for (const { uri } of workspace.textDocuments) if (uri.scheme === BEFORE) this.beforeChanged.fire(uri);
  }

  /** Returns the editor if it has anything to show. */
  private async draw(editor: TextEditor): Promise<TextEditor | undefined> {
    const { document } = editor;
    const version = document.version;
    // An editor with no column is part of a peek or a diff, which has colours of its own.
    const hunks = editor.viewColumn ? await this.hunksIn(document) : [];
    if (document.version === version) {
      const textOf = (line: number) => document.lineAt(Math.min(line, document.lineCount) - 1).text;
      const words = hunks.flatMap((hunk) => (hunk.oldLines.length ? hunk.words : []));
      editor.setDecorations(
        this.added,
        hunks.filter((hunk) => hunk.lines).map((hunk) => rangeOf(hunk, document)),
      );
      editor.setDecorations(
        this.words,
        words.map((run) => wordRange(run, textOf(run.line), run.line - 1)),
      );
      editor.setDecorations(
        this.removed,
        hunks.flatMap((hunk) => removedText(hunk, document)),
      );
      editor.setDecorations(
        this.hovers,
        hunks.map((hunk) => this.hover(hunk, document)),
      );
    }
    return hunks.length ? editor : undefined;
  }

  private hover(hunk: PlacedHunk, document: TextDocument): DecorationOptions {
    const { turn, oldLines } = hunk;
    const revert: Presented = {
      command: "hutch.revert",
      options: {
        workspace: this.shown?.workspace ?? "",
        turn,
        path: document.uri.toString(),
        hunk: hunk.hunk,
      },
    };
    // Encoded twice over, as VS Code decodes a link once to parse it and once more to read the arguments.
    const query = encodeURIComponent(encodeURIComponent(JSON.stringify([revert]))).replace(
      /[()]/g,
      (bracket) => (bracket === "(" ? "%28" : "%29"),
    );
    const what = oldLines.length
      ? `${hunk.lines ? "replaced" : "removed"} ${count(oldLines.length, "line")}`
      : "added this";
    const heading = new MarkdownString(
      `**Turn ${turn}** ${what} · [Revert this hunk](command:hutch.present?${query})`,
    );
    heading.isTrusted = { enabledCommands: ["hutch.present"] };

    const lines = oldLines.slice(0, MAX_HOVER_LINES).map((line) => line.slice(0, 500));
    if (oldLines.length > lines.length) lines.push("…");
    const before = lines.length ? [new MarkdownString(codeBlock(lines, document.languageId))] : [];
    return { range: rangeOf(hunk, document), hoverMessage: [heading, ...before] };
  }

  private async textBefore(uri: Uri): Promise<string> {
    const file = uri.with({ scheme: "file", query: "" });
    const { text } = await this.server.request("hutch/baseText", {
      uri: file.toString(),
      turn: Number(uri.query),
    });
    return text ?? (await workspace.openTextDocument(file)).getText();
  }
}

/** The hunk's lines; for a removal, the line that follows it. */
export function rangeOf({ line, lines }: PlacedHunk, document: TextDocument): Range {
  const row = (number: number) => document.lineAt(Math.min(number, document.lineCount) - 1).range;
  return row(line).union(row(line + Math.max(lines, 1) - 1));
}

export function goTo(editor: TextEditor, hunk: PlacedHunk): void {
  const range = rangeOf(hunk, editor.document);
  editor.selection = new Selection(range.start, range.start);
  editor.revealRange(range, TextEditorRevealType.InCenterIfOutsideViewport);
}

/** VS Code has no virtual lines, so each old line stands after the line that took its place. */
function removedText(hunk: PlacedHunk, document: TextDocument): DecorationOptions[] {
  const room = Math.max(hunk.lines, 1);
  const first = rangeOf(hunk, document).start.line;
  return hunk.oldLines.slice(0, room).map((line, index) => {
    const rest = index === room - 1 ? hunk.oldLines.slice(index) : [line];
    const text = plain(rest.find((old) => old.trim()) ?? "", 80) || "(blank)";
    const more = rest.length > 1 ? ` … ${rest.length} lines` : "";
    const { end } = document.lineAt(Math.min(first + index, document.lineCount - 1)).range;
    const contentText = `\u00a0${hunk.lines ? "−" : "↑ −"} ${text}${more}\u00a0`;
    return { range: new Range(end, end), renderOptions: { after: { contentText } } };
  });
}
