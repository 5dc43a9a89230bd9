"""The hosts that every trial knows without being told."""

from ...core.base.hosts import host_matches

MODEL_HOSTS = (
    "api.openai.com",
    "*.api.openai.com",
    "auth.openai.com",
    "api.anthropic.com",
    "claude.googleapis.com",
    "*.openai.azure.com",
    "*.services.ai.azure.com",
    "*.models.ai.azure.com",
    "*.inference.ai.azure.com",
    "*.cognitiveservices.azure.com",
    "*.api.cognitive.microsoft.com",
    "models.github.ai",
    # Spelled out to the region, since a wider pattern would also cover buckets with such a name.
    "bedrock-runtime.??-*-[0-9].amazonaws.com",
    "bedrock-runtime-fips.??-*-[0-9].amazonaws.com",
    "bedrock-runtime.??-*-[0-9].api.aws",
    "bedrock-runtime-fips.??-*-[0-9].api.aws",
    "bedrock-mantle.??-*-[0-9].api.aws",
    "aws-external-anthropic.??-*-[0-9].api.aws",
    "aiplatform.googleapis.com",
    "*-aiplatform.googleapis.com",
    "aiplatform.*.rep.googleapis.com",
    "generativelanguage.googleapis.com",
    "api.mistral.ai",
    "codestral.mistral.ai",
    "api.cohere.com",
    "api.cohere.ai",
    "api.groq.com",
    "api.together.xyz",
    "api.together.ai",
    "api.fireworks.ai",
    "api.deepseek.com",
    "api.x.ai",
    "api.perplexity.ai",
    "api.cerebras.ai",
    "api.voyageai.com",
    "openrouter.ai",
    "router.huggingface.co",
    "api-inference.huggingface.co",
    "integrate.api.nvidia.com",
)

TELEMETRY_HOSTS = (
    "*.ingest.sentry.io",
    "*.ingest.*.sentry.io",
    "*.i.posthog.com",
    "app.posthog.com",
    "api.segment.io",
    "api.mixpanel.com",
    "api2.amplitude.com",
    "*.google-analytics.com",
    "*.in.applicationinsights.azure.com",
    "dc.services.visualstudio.com",
    "*.events.data.microsoft.com",
    "*intake*.datadoghq.com",
    "*intake*.datadoghq.eu",
    "api.smith.langchain.com",
    "*.api.smith.langchain.com",
    "telemetry.crewai.com",
    "info.pydantic.dev",
    "genai-prices.pydantic.dev",
    "telemetry.n8n.io",
    "statsig.anthropic.com",
    "*.gateway.scarf.sh",
)

DISPENSABLE_REQUESTS = (
    "GET /pypi/crewai/json",
    "GET /BerriAI/litellm/main/model_prices_and_context_window.json",
)
"""A framework's version check or price list, on a host that an agent may need for other things.

Each framework goes on without the answer. That is not so for a tokenizer's vocabulary, which stays blocked.
"""

BROWSER_HOSTS = (
    "clients2.google.com",
    "clients2.googleusercontent.com",
    "android.clients.google.com",
    "clientservices.googleapis.com",
    "update.googleapis.com",
    "*.gvt1.com",
    "*.gvt2.com",
    "content-autofill.googleapis.com",
    "optimizationguide-pa.googleapis.com",
    "passwordsleakcheck-pa.googleapis.com",
    "connectivitycheck.gstatic.com",
    "mtalk.google.com",
    "alt?-mtalk.google.com",
    "config.edge.skype.com",
    "*.smartscreen.microsoft.com",
    "detectportal.firefox.com",
    "firefox.settings.services.mozilla.com",
    "firefox-settings-attachments.cdn.mozilla.net",
    "content-signature-2.cdn.mozilla.net",
    "shavar.services.mozilla.com",
    "incoming.telemetry.mozilla.org",
    "aus5.mozilla.org",
)
"""They serve only a browser's updates, clock, form hints and the like."""

SHARED_BROWSER_HOSTS = (
    "www.google.com",
    "accounts.google.com",
    "clients?.google.com",
    "www.googleapis.com",
    "safebrowsing.googleapis.com",
    "translate.googleapis.com",
    "*.gstatic.com",
    "duckduckgo.com",
    "*.duckduckgo.com",
    "edge.microsoft.com",
    "www.bing.com",
)
"""A browser calls these by itself, but so may an agent."""

_BUCKETS = ("*.s3.*amazonaws.com", "*.s3-*.amazonaws.com")


def is_model_host(host: str) -> bool:
    return host_matches(host, MODEL_HOSTS) and not host_matches(host, _BUCKETS)
