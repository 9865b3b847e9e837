const vscode = require("vscode");

exports.activate = (context) => {
  const hutch = vscode.extensions.getExtension("hutch.hutch").exports;
  const session = "example";
  let conversation = [];

  const sign = async () => {
    const editor = vscode.window.activeTextEditor;
    const file = editor.document.uri;
    const event = { session, workspace: file };
    const prompt = "Sign this file";

    await hutch.beginTurn({ ...event, prompt, agent: "example", conversation, reportsActions: true });
    conversation.push({ role: "user", content: prompt });
    await hutch.beginAction({
      ...event,
      tool: "edit",
      paths: [file.fsPath],
      messageCount: conversation.length,
    });
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), "Signed by the agent\n"));
    await hutch.endAction(event);
    conversation.push({ role: "assistant", content: "Signed." });
    await hutch.endTurn({ ...event, conversation, reply: "Signed." });
  };

  const follow = (restore) => {
    if (restore.session !== session || !restore.conversation) return;
    conversation = restore.conversation;
    vscode.window.showInformationMessage(`The agent now remembers ${conversation.length} messages.`);
  };

  context.subscriptions.push(
    vscode.commands.registerCommand("exampleAgent.sign", sign),
    hutch.onDidRestore(follow),
  );
};
