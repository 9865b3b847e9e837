import {
  type DecorationOptions,
  type ExtensionContext,
  type TextEditor,
  ThemeColor,
  window,
  workspace,
} from "vscode";

import type { Blame } from "../protocol";
import type { Roots } from "../roots";
import type { Server } from "../server/server";
import { age, dotted, plain } from "../text";
import { promptOf } from "./labels";
import { keepDrawn } from "./redraw";

const NOTHING: Blame = { lines: [], turns: [] };

/** While `hutch.blame` is on: a tint on each line that a turn wrote, and a note on the first of each run. */
export function showBlame(context: ExtensionContext, server: Server, roots: Roots): void {
  // Not a gutter icon, which would take the clicks that set breakpoints.
  const tint = window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new ThemeColor("hutch.blameBackground"),
  });
  const note = window.createTextEditorDecorationType({
    after: { color: new ThemeColor("editorCodeLens.foreground"), fontStyle: "italic", margin: "0 0 0 3em" },
  });

  const draw = async (editor: TextEditor) => {
    const { document } = editor;
    const version = document.version;
    const wanted = server.state === "running" && workspace.getConfiguration("hutch").get<boolean>("blame");
    const blame = wanted ? await server.request("hutch/blame", { uri: document.uri.toString() }) : NOTHING;
    if (document.version !== version) return;

    const turns = new Map(blame.turns.map((turn) => [turn.turn, turn]));
    const written = blame.lines.filter(({ line, turn }) => turn !== null && line <= document.lineCount);
    const notes = written.flatMap(({ line, turn: number, uncertain }): DecorationOptions[] => {
      const turn = turns.get(number ?? 0);
      if (!turn || blame.lines[line - 2]?.turn === number) return [];
      const name = `${uncertain ? "Perhaps turn" : "Turn"} ${turn.turn}`;
      const contentText = dotted(
        name,
        turn.agent && plain(turn.agent, 30),
        age(turn.startedAt),
        promptOf(turn, 60),
      );
      const { range } = document.lineAt(line - 1);
      return [{ range: range.with(range.end), renderOptions: { after: { contentText } } }];
    });
    editor.setDecorations(
      tint,
      written.map(({ line }) => document.lineAt(line - 1).range),
    );
    editor.setDecorations(note, notes);
  };

  const redraw = keepDrawn(context, roots, async () => {
    await Promise.all(
      window.visibleTextEditors.filter(({ document }) => document.uri.scheme === "file").map(draw),
    );
  });
  context.subscriptions.push(
    tint,
    note,
    workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("hutch.blame") && redraw()),
  );
}
