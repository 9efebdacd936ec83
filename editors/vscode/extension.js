// Starts `rulecheck lsp`, and starts it again when its setting changes.

const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;
let restarts = Promise.resolve();

function command(settings) {
  const given = settings.get("path").trim() || "rulecheck";
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
  const expanded = given.replace(/^~(?=[\\/])/, os.homedir).replace("${workspaceFolder}", () => folder);
  const isPath = /[\\/]/.test(expanded);
  // A path into a folder that is not trusted would run a program that came with the folder.
  if (isPath && !vscode.workspace.isTrusted && !path.isAbsolute(given) && !given.startsWith("~")) {
    return "rulecheck";
  }
  return isPath ? path.resolve(folder, expanded) : expanded;
}

async function start(output) {
  const settings = vscode.workspace.getConfiguration("rulecheck");
  const program = command(settings);
  client = new LanguageClient(
    "rulecheck",
    "rulecheck",
    // Windows looks for a command in the current folder first, so that is not the workspace.
    { command: program, args: ["lsp", "--stdio"], options: { cwd: os.homedir() } },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "rules" })),
      initializationOptions: { checkOnSave: settings.get("checkOnSave") },
      outputChannel: output,
    },
  );
  try {
    await client.start();
  } catch {
    const message = `Cannot run "${program}". Install rulecheck, or give its place in the setting rulecheck.path.`;
    vscode.window.showErrorMessage(message, "Open the setting").then((picked) => {
      if (picked) vscode.commands.executeCommand("workbench.action.openSettings", "rulecheck.path");
    });
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop().catch(() => {});
}

function activate(context) {
  const output = vscode.window.createOutputChannel("rulecheck");
  const restart = () => (restarts = restarts.then(stop).then(() => start(output)));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("rulecheck.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("rulecheck") && restart()),
  );
  return restart();
}

module.exports = { activate, deactivate: stop };
