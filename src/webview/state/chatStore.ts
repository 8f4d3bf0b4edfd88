import { computed, signal } from '@preact/signals';
import { t } from '../../shared/l10n';
import type {
  AttachmentView,
  CitationPreview,
  ConversationUsage,
  FileCompletion,
  HostToWebviewMessage,
  TurnResult,
} from '../../shared/protocol';
import { formatIncompleteResult } from '../../shared/statusMessages';
import { TurnStore } from './turnStore';

function formatResultAnnouncement(result: TurnResult): string {
  const title = formatIncompleteResult(result);
  if (!title) return t('The answer is finished.');
  return [t('{0}.', title), result.userError?.message].filter(Boolean).join(' ');
}

/** A replica of the host's state. Only messages from the host change it. */
class ChatStore {
  /** Undefined until the first `conversation` message. */
  readonly turns = signal<TurnStore[]>();
  readonly isRunning = computed(() => this.turns.value?.some(({ result }) => !result.value) ?? false);
  readonly endpointLabel = signal<string>();
  readonly attachments = signal<AttachmentView[]>([]);
  /** An object, so that the same text notifies subscribers again. */
  readonly draft = signal({ text: '' });
  readonly citationPreview = signal<CitationPreview>();
  readonly usage = signal<ConversationUsage>();
  readonly changedFileCount = signal(0);
  readonly outdatedTurnIds = signal(new Set<string>());
  readonly fileCompletions = signal({ query: '', files: [] as FileCompletion[] });
  readonly focusRequestCount = signal(0);
  private readonly resultAnnouncement = signal('');
  /** Screen readers announce the start and the end of a reply, not its tokens. */
  readonly announcement = computed(() =>
    this.isRunning.value ? t('Precis is answering.') : this.resultAnnouncement.value,
  );

  handleMessage(message: HostToWebviewMessage): void {
    switch (message.type) {
      case 'conversation':
        this.resultAnnouncement.value = '';
        this.usage.value = undefined;
        this.changedFileCount.value = 0;
        this.outdatedTurnIds.value = new Set();
        this.turns.value = message.turns.map((view) => new TurnStore(view));
        break;
      case 'turns':
        this.turns.value &&= [
          ...this.turns.value.slice(0, message.startIndex),
          ...message.turns.map((view) => new TurnStore(view)),
        ];
        break;
      case 'events':
        this.findTurn(message.turnId)?.applyEvents(message.events);
        break;
      case 'turnResult':
        if (message.turnResult) this.resultAnnouncement.value = formatResultAnnouncement(message.turnResult);
        this.findTurn(message.turnId)?.setResult(message.turnResult);
        break;
      case 'endpoint':
        this.endpointLabel.value = message.label;
        break;
      case 'attachments':
        this.attachments.value = message.attachments;
        break;
      case 'draft':
        this.draft.value = { text: message.text };
        break;
      case 'citationPreview':
        this.citationPreview.value = message.preview;
        break;
      case 'citationLocations': {
        const turn = this.findTurn(message.turnId);
        if (turn) turn.citationLocations.value = message.locations;
        break;
      }
      case 'conversationUsage':
        this.usage.value = message.usage;
        break;
      case 'sourceChanges':
        this.changedFileCount.value = message.changedFileCount;
        this.outdatedTurnIds.value = new Set(message.outdatedTurnIds);
        break;
      case 'fileCompletions':
        this.fileCompletions.value = message;
        break;
      case 'focus':
        this.focusRequestCount.value++;
    }
  }

  private findTurn(turnId: string): TurnStore | undefined {
    return this.turns.value?.findLast(({ metadata }) => metadata.id === turnId);
  }
}

export const chatStore = new ChatStore();
