import { Hover, MarkdownString, type Position, type TextDocument } from "vscode";

import type { FileBlame } from "../protocol";
import { commandLink } from "./hunkMarks";

/** The server's hover names the turn that wrote a line. This adds the ways to that turn. */
export function withTurnLinks(hover: Hover, blame: FileBlame, { uri }: TextDocument, at: Position): Hover {
  const turn = blame.lines[at.line]?.turn;
  if (!turn) return hover;
  const target = { workspace: blame.workspace, turn };
  const links = new MarkdownString(
    `${commandLink(`Show turn ${turn}`, "hutch.ui.diffTurn", target)} · ` +
      commandLink("In this file", "hutch.ui.diffFile", { ...target, path: uri.toString() }),
  );
  links.isTrusted = { enabledCommands: ["hutch.ui.diffTurn", "hutch.ui.diffFile"] };
  return new Hover([...hover.contents, links], hover.range);
}
