import {
  commands,
  EventEmitter,
  type ExtensionContext,
  MarkdownString,
  scm,
  type SourceControl,
  type TextDocument,
  type TextEditor,
  Uri,
  window,
  workspace,
} from "vscode";

import { inBackground } from "../errors";
import type { PlacedHunk, Presented } from "../protocol";
import { contains, type Roots } from "../roots";
import type { Server } from "../server/server";
import { count } from "../text";
import { commandLink, HunkMarks } from "./hunkMarks";
import { keepDrawn } from "./redraw";

const BEFORE = "hutch-before";

/** One turn's changes, drawn in the files themselves until it is hidden. */
export class InlineDiff {
  shown: { workspace: string; turn: number } | undefined;

  private readonly changed = new EventEmitter<void>();
  /** Another turn is shown, or none. */
  readonly onDidChange = this.changed.event;

  /** Gives the gutter its marks and peek. It exists only meanwhile, as it also shows under Source Control. */
  private gutter: SourceControl | undefined;
  private readonly beforeChanged = new EventEmitter<Uri>();
  private readonly redraw: () => void;
  private readonly marks = new HunkMarks();

  constructor(
    context: ExtensionContext,
    private readonly server: Server,
    roots: Roots,
  ) {
    this.redraw = keepDrawn(context, roots, () => this.drawAll());
    context.subscriptions.push(
      this.marks,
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
    this.changed.fire();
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
    if (document.version === version) this.marks.draw(editor, hunks, (hunk) => this.heading(hunk, document));
    return hunks.length ? editor : undefined;
  }

  private heading(hunk: PlacedHunk, document: TextDocument): MarkdownString {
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
    const what = oldLines.length
      ? `${hunk.lines ? "replaced" : "removed"} ${count(oldLines.length, "line")}`
      : "added this";
    const heading = new MarkdownString(
      `**Turn ${turn}** ${what} · ${commandLink("Revert this hunk", "hutch.present", revert)}`,
    );
    heading.isTrusted = { enabledCommands: ["hutch.present"] };
    return heading;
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
