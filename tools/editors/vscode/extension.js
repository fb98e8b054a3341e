// Starts `hoist lsp` for the packs that are open.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @param {vscode.ExtensionContext} context */
exports.activate = (context) => {
  const command = vscode.workspace.getConfiguration("hoist").get("command", "hoist");
  const packs = vscode.workspace.createFileSystemWatcher("**/*.hoist");
  context.subscriptions.push(packs);
  client = new LanguageClient(
    "hoist",
    "hoist",
    { command, args: ["lsp"] },
    { documentSelector: [{ language: "hoist" }], synchronize: { fileEvents: packs } },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
