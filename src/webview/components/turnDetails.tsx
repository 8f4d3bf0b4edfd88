import type { ComponentChildren } from 'preact';
import { countClaims } from '../../shared/claims';
import type { CoverageReport } from '../../shared/job';
import { t } from '../../shared/l10n';
import type { TurnResult } from '../../shared/protocol';
import { formatRedactedCount, formatRedaction } from '../../shared/redaction';
import { formatCoverage, formatMetrics, formatTokenUsage, formatUnreadItems } from '../../shared/statusMessages';
import { formatCost } from '../../shared/usage';
import { chatStore } from '../state/chatStore';
import { postToHost } from '../state/hostApi';
import { Icon, LinkButton, useCopyFeedback } from './controls';

interface DetailsProps {
  turnId: string;
  result: TurnResult;
}

function DetailItem({ icon, children }: { icon: string; children: ComponentChildren }) {
  return (
    <div class="detail-item">
      <Icon name={icon} />
      <div>{children}</div>
    </div>
  );
}

const SeparatedList = ({ items }: { items: (string | false)[] }) => (
  <p class="separated">{items.map((item) => item && <span key={item}>{item}</span>)}</p>
);

function ClaimDetails({ turnId, result: { claims = [], citations, outcome } }: DetailsProps) {
  const [isCopied, copyWithSources] = useCopyFeedback(() => postToHost({ type: 'copyWithSources', turnId }));
  const { supportedCount, failedCount, uncheckedCount, checkedCount } = countClaims(claims);
  const hasClaims = checkedCount + uncheckedCount > 0;
  const hasEvidence = citations.some(({ basis }) => basis !== 'nearest');
  if (!hasClaims && !hasEvidence) return null;
  const verdictCount = claims.filter(({ status }) => status === 'verified').length;
  return (
    <DetailItem icon="checklist">
      <SeparatedList
        items={[
          supportedCount > verdictCount && t('{0} matched to the source by wording', supportedCount - verdictCount),
          verdictCount > 0 && t('{0} verified by the model', verdictCount),
          failedCount > 0 && t('{0} not supported, and underlined', failedCount),
          uncheckedCount > 0 && t('{0} not checked', uncheckedCount),
        ]}
      />
      <div class="links">
        <span class="idle-only">
          {hasClaims && outcome === 'complete' && (
            <LinkButton
              label={t('Verify Claims')}
              title={t('Ask the model whether the source supports each claim')}
              onClick={() => postToHost({ type: 'verifyClaims', turnId })}
            />
          )}
        </span>
        {hasEvidence && (
          <LinkButton label={isCopied ? t('Copied') : t('Copy with Sources')} onClick={copyWithSources} />
        )}
      </div>
    </DetailItem>
  );
}

function CoverageDetails({ coverage }: { coverage: CoverageReport }) {
  const unreadItems = formatUnreadItems(coverage);
  return (
    <DetailItem icon={coverage.isSearch ? 'search' : 'book'}>
      {/* The secrets have their own item. */}
      <p>{formatCoverage({ ...coverage, redactedCount: 0 })}</p>
      {unreadItems.length > 0 && (
        <div class="detail-list" role="group" aria-label={t('What was not read')} tabIndex={0}>
          {unreadItems.join('\n')}
        </div>
      )}
    </DetailItem>
  );
}

function RedactionDetails({ turnId, result: { coverage } }: DetailsProps) {
  if (!coverage?.redactedCount) return null;
  const title = formatRedactedCount(coverage.redactedCount);
  return (
    <DetailItem icon="lock">
      <p>{title}</p>
      <div class="detail-list" role="group" aria-label={title} tabIndex={0}>
        {coverage.redactions?.map((redaction, redactionIndex) => (
          <p key={redactionIndex}>
            {redaction.location ? (
              <LinkButton
                label={formatRedaction(redaction)}
                onClick={() => postToHost({ type: 'revealRedaction', turnId, redactionIndex })}
              />
            ) : (
              formatRedaction(redaction)
            )}
          </p>
        ))}
      </div>
      <div class="links idle-only">
        <LinkButton label={t('Resend Unredacted')} onClick={() => postToHost({ type: 'resendUnredacted', turnId })} />
      </div>
    </DetailItem>
  );
}

function RequestDetails({ turnId, result: { model, metrics, hasSentPrompts } }: DetailsProps) {
  const { usage, turns } = chatStore;
  if (!model) return null;
  const showsTotal = turns.value?.at(-1)?.metadata.id === turnId && usage.value?.tokens.input !== metrics?.tokens.input;
  return (
    <DetailItem icon="pulse">
      <SeparatedList items={[model, ...(metrics ? formatMetrics(metrics) : [])]} />
      {showsTotal && usage.value && (
        <SeparatedList
          items={[
            t('Whole conversation: {0}', formatTokenUsage(usage.value.tokens)),
            usage.value.costs.map(formatCost).join(' + '),
          ]}
        />
      )}
      {hasSentPrompts && (
        <div class="links">
          <LinkButton label={t('Show What Was Sent')} onClick={() => postToHost({ type: 'showSentPrompts', turnId })} />
        </div>
      )}
    </DetailItem>
  );
}

export function TurnDetails({ id, ...props }: DetailsProps & { id: string }) {
  const { coverage, omittedTurnCount } = props.result;
  return (
    <div id={id} class="turn-details">
      <ClaimDetails {...props} />
      {coverage && coverage.lines.total > 0 && <CoverageDetails coverage={coverage} />}
      <RedactionDetails {...props} />
      {omittedTurnCount > 0 && (
        <DetailItem icon="history">
          {omittedTurnCount === 1
            ? t("The first turn was left out, to fit the model's context window.")
            : t("The first {0} turns were left out, to fit the model's context window.", omittedTurnCount)}
        </DetailItem>
      )}
      <RequestDetails {...props} />
    </div>
  );
}
