import {
  EventEmitter,
  type ExtensionContext,
  Range,
  TabInputText,
  type TextEditorDecorationType,
  TextEditorRevealType,
  ThemeColor,
  Uri,
  window,
  workspace,
} from "vscode";

import { inBackground } from "../errors";
import type { FileDiff } from "../protocol";
import { tint } from "./highlights";
import { type Paint, Patch } from "./patch";

const PAGE = Uri.from({ scheme: "hutch-preview", path: "/Hutch Preview" });

const MAX_MARGIN = 50;

/** The page behind a picker. It has a tab of its own, so that it displaces none of the person's. */
export class Preview {
  private readonly changed = new EventEmitter<Uri>();
  private patch = new Patch("", [], 0);
  private opened: Thenable<unknown> | undefined;
  private commands = 0;

  private readonly styles: Record<Paint, TextEditorDecorationType> = {
    heading: window.createTextEditorDecorationType({
      isWholeLine: true,
      fontWeight: "bold",
      backgroundColor: new ThemeColor("editor.inactiveSelectionBackground"),
    }),
    quiet: window.createTextEditorDecorationType({ color: new ThemeColor("editorCodeLens.foreground") }),
    added: tint("insertedLine"),
    removed: tint("removedLine"),
    addedWords: tint("insertedText"),
    removedWords: tint("removedText"),
  };

  constructor(context: ExtensionContext) {
    context.subscriptions.push(
      ...Object.values(this.styles),
      workspace.registerTextDocumentContentProvider(PAGE.scheme, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: () => this.patch.rows.join("\n"),
      }),
      workspace.onDidChangeTextDocument(
        ({ document }) => document.uri.scheme === PAGE.scheme && this.paint(),
      ),
      window.onDidChangeVisibleTextEditors(() => this.paint()),
    );
    // A window that was closed during a preview brings the tab back.
    inBackground(this.close());
  }

  /** The text starts below the `covered` lines. */
  show(title: string, files: FileDiff[], covered: number): void {
    this.patch = new Patch(title, files, Math.min(covered, MAX_MARGIN));
    this.changed.fire(PAGE);
    this.opened ??= window.showTextDocument(PAGE, {
      preserveFocus: true,
      preview: false,
    });
    inBackground(this.opened);
  }

  /** A picker can displace another, so the page closes only when the last command has ended. */
  async closingAfter(command: () => Promise<void>): Promise<void> {
    this.commands++;
    try {
      await command();
    } finally {
      if (--this.commands === 0 && this.opened) await this.close();
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.opened]);
    this.opened = undefined;
    const tabs = window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof TabInputText && input.uri.scheme === PAGE.scheme);
    if (tabs.length) await window.tabGroups.close(tabs);
  }

  private paint(): void {
    for (const editor of window.visibleTextEditors) {
      if (editor.document.uri.scheme !== PAGE.scheme) continue;

      // A picker never reaches past the middle, however many rows it has.
      editor.revealRange(
        new Range(this.patch.margin, 0, this.patch.margin, 0),
        TextEditorRevealType.InCenter,
      );
      for (const [name, style] of Object.entries(this.styles)) {
        const ranges = this.patch.paint.flatMap(([paint, range]) => (paint === name ? range : []));
        editor.setDecorations(style, ranges);
      }
    }
  }
}
