import * as vscode from 'vscode';
import {
  findTldrBlock,
  getTldrSource,
  hashTldrSource,
  isTldrEdited,
  planTldrEdit,
  type TldrBlock,
} from '../../core/text/tldrBlock';
import { isFailedClaim } from '../../shared/claims';
import { InputError } from '../../shared/errors';
import type { Job } from '../../shared/job';
import { t } from '../../shared/l10n';
import type { JobRunner, RunResult } from '../jobs/outputSink';
import { resolveSummaryOptions } from '../settings/summaryOptions';
import { readSelectionSource } from '../sources/text/selection';
import { withErrorReporting } from '../ui/errorReporting';
import { showConfirmation } from '../ui/notifications';
import { findTabs, isReadOnly, pinPreviewTab } from '../workspace/documents';
import { EditQueue, toRange } from './editQueue';
import { convertEol } from './formatting/outputFormat';
import {
  createCodeLenses,
  formatClaimReason,
  formatWarningTitle,
  getResultLensItems,
  type LensItem,
} from './resultLenses';
import type { FailedClaim } from './summaryView';

const tldrInstructions =
  'Write the TL;DR of this document: one paragraph of at most three sentences that gives its main point and what a reader most needs to know. Write no heading and no label.';

/** Returns the document's block. Throws if it has no closing marker, since its extent is then unknown. */
function readBlock(document: vscode.TextDocument): TldrBlock | undefined {
  const block = findTldrBlock(document.getText());
  if (!block || block.isClosed) return block;
  throw new InputError(
    t(
      'The TL;DR at line {0} has no closing marker. Add <!-- /precis:tldr --> after it, or delete its opening marker.',
      document.positionAt(block.start).line + 1,
    ),
  );
}

/** Whether `block` may be replaced. Asks if the user has edited it, unless they have confirmed that same body. */
async function confirmReplacement(block: TldrBlock | undefined, confirmedBody?: string): Promise<boolean> {
  if (!block || !isTldrEdited(block) || block.body === confirmedBody) return true;
  return showConfirmation(
    t('Replace the TL;DR that you edited?'),
    t('Your changes to it will be overwritten. Undo restores them.'),
    t('Replace'),
  );
}

function findFailedClaims(document: vscode.TextDocument, { text, claims = [] }: RunResult): FailedClaim[] {
  const markdown = document.getText();
  const { start: blockStart = 0, end: blockEnd = 0 } = findTldrBlock(markdown) ?? {};
  return claims.filter(isFailedClaim).map((claim) => {
    const index = markdown.slice(blockStart, blockEnd).indexOf(text.slice(claim.start, claim.end));
    const start = blockStart + index;
    return { claim, range: index < 0 ? undefined : { start, end: start + claim.end - claim.start } };
  });
}

/** Writes TL;DR blocks. The document is edited once, after a complete reply, so a block is never truncated. */
export class TldrUpdater {
  private readonly activeRuns = new Map<vscode.TextDocument, vscode.CancellationTokenSource>();
  /** The last result for each document, with the hash of the block that it wrote. */
  private readonly lastResults = new WeakMap<vscode.TextDocument, { result: RunResult; bodyHash?: string }>();

  constructor(
    private readonly runJob: JobRunner,
    private readonly refreshCodeLenses: () => void,
  ) {}

  async update(document: vscode.TextDocument | undefined, isUnredacted?: boolean): Promise<RunResult> {
    if (document?.languageId !== 'markdown')
      throw new InputError(t('Update TL;DR needs a Markdown document. Open one first.'));
    if (isReadOnly(document)) throw new InputError(t('This document is read-only, so its TL;DR cannot be written.'));
    const block = readBlock(document);
    if (!(await confirmReplacement(block))) throw new vscode.CancellationError();
    if (this.activeRuns.has(document)) throw new InputError(t('The summary is still being written. Stop it first.'));
    const markdown = document.getText();
    if (getTldrSource(markdown).trim() === '')
      throw new InputError(t('There is nothing to summarize: the text is empty. Select some text first.'));
    // Preprocessing removes the block from the source.
    const source = readSelectionSource({ document, selections: [] });
    const summaryOptions = resolveSummaryOptions('prose', { preset: 'summary', instructions: tldrInstructions });
    const job: Job = { task: { kind: 'summary', source, summaryOptions }, format: 'markdown', isUnredacted };

    pinPreviewTab(document);
    const stopSource = new vscode.CancellationTokenSource();
    const hadTab = findTabs(document).length > 0;
    const tabSubscription = vscode.window.tabGroups.onDidChangeTabs(() => {
      if (hadTab && findTabs(document).length === 0) stopSource.cancel();
    });
    this.activeRuns.set(document, stopSource);
    this.refreshCodeLenses();
    try {
      return await this.runJob(job, {
        stopToken: stopSource.token,
        showsStatus: false,
        write: () => undefined,
        end: async (result) => {
          if (result.outcome.kind !== 'complete') return { ...result, outputNote: t('The document was not changed.') };
          const isWritten = await this.writeBlock(document, result, hashTldrSource(markdown), block?.body);
          return isWritten ? result : { ...result, outcome: { kind: 'cancelled' } };
        },
        actions: () => [{ title: t('Retry'), run: () => this.updateFromUi(document) }],
        resendUnredacted: () => void this.updateFromUi(document, true),
      });
    } finally {
      vscode.Disposable.from(tabSubscription, stopSource).dispose();
      this.activeRuns.delete(document);
      this.refreshCodeLenses();
    }
  }

  getCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const markdown = document.getText();
    const block = findTldrBlock(markdown);
    if (!block) return [];
    const stopSource = this.activeRuns.get(document);
    const { result, bodyHash } = this.lastResults.get(document) ?? {};
    let items: LensItem[] = [];
    if (stopSource) {
      items = [
        { title: t('Stop'), run: () => stopSource.cancel() },
        { title: `$(loading~spin)\u00a0${t('Summarizing…')}` },
      ];
    } else if (block.sourceHash !== hashTldrSource(markdown)) {
      items = [
        {
          title: formatWarningTitle(t('Out of date')),
          tooltip: t('The document has changed since this TL;DR was written.'),
        },
        { title: t('Update'), run: () => this.updateFromUi(document) },
      ];
    } else if (result && block.bodyHash === bodyHash && !isTldrEdited(block)) {
      items = getResultLensItems(document, result, () => findFailedClaims(document, result));
    }
    return createCodeLenses(document.positionAt(block.start), items);
  }

  /** Explains why the claim at `position` is unsupported. */
  getHover(document: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined {
    const result = this.lastResults.get(document)?.result;
    if (!result) return undefined;
    const offset = document.offsetAt(position);
    const { claim, range } =
      findFailedClaims(document, result).find(
        (failed) => failed.range && failed.range.start <= offset && offset <= failed.range.end,
      ) ?? {};
    if (!claim || !range) return undefined;
    return new vscode.Hover(
      new vscode.MarkdownString().appendText(formatClaimReason(claim, result.text)),
      toRange(document, range),
    );
  }

  private updateFromUi(document: vscode.TextDocument, isUnredacted?: boolean): Promise<unknown> {
    return withErrorReporting(() => this.update(document, isUnredacted))();
  }

  /** Resolves false if the user declines to overwrite an edit that they made during the run. */
  private async writeBlock(
    document: vscode.TextDocument,
    result: RunResult,
    sourceHash: string,
    confirmedBody?: string,
  ): Promise<boolean> {
    const block = readBlock(document);
    if (!(await confirmReplacement(block, confirmedBody))) return false;
    const editQueue = new EditQueue(document);
    const subscription = vscode.workspace.onDidChangeTextDocument((event) => {
      if (event.document === document) editQueue.handleDocumentChange(event);
    });
    let isWritten = false;
    const isWritable = await editQueue
      .enqueue({ handleChanges: () => undefined }, () => {
        const markdown = document.getText();
        if (findTldrBlock(markdown)?.body !== block?.body) return undefined;
        const { start, end, text } = planTldrEdit(markdown, result.text.replace(/\r\n?/g, '\n'), sourceHash);
        const change = { start, end, text: convertEol(text, document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n') };
        isWritten = markdown.slice(start, end) === change.text;
        return isWritten
          ? undefined
          : { changes: [change], continuesUndoStep: false, onApplied: () => (isWritten = true) };
      })
      .finally(() => void subscription.dispose());
    if (!isWritable) throw new InputError(t('This document is read-only, so its TL;DR cannot be written.'));
    this.lastResults.set(document, { result, bodyHash: findTldrBlock(document.getText())?.bodyHash });
    return isWritten;
  }
}
