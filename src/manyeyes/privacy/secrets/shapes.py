"""Credentials that name themselves. Each row: a kind, the literals that it starts with, and what follows them."""

from typing import NamedTuple


class Shape(NamedTuple):
    kind: str
    prefixes: str  # separated by spaces
    rest: str  # the part that must look random is the group `body`, or else all of it
    lead: str = ""  # what must stand before the prefix, and is part of the value


_ALNUM, _HEX, _URLSAFE, _BASE64 = "[A-Za-z0-9]", "[0-9a-f]", r"[\w-]", "[A-Za-z0-9+/]"
_UUID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_JWT_PART = r"(?:(?![_-]eyJ)[\w-]){8,}+"  # stops where another could start, which keeps the search linear

# Where two rows match the same text, the first names it.
_AI = (
    Shape("ANTHROPIC_KEY", "sk-ant-", _URLSAFE + "{24,}"),
    Shape("OPENROUTER_KEY", "sk-or-", _URLSAFE + "{24,}"),
    Shape("OPENAI_KEY", "sk-proj- sk-svcacct- sk-admin- sk-None- sk-service-", _URLSAFE + "{24,}"),
    Shape("OPENAI_KEY", "sk-", f"{_ALNUM}{{20}}T3BlbkFJ{_ALNUM}{{20,}}"),
    Shape("LANGFUSE_KEY", "sk-lf-", _UUID),
    # DeepSeek, Moonshot, Alibaba, MiniMax, SiliconFlow, Stability and many gateways share this prefix.
    Shape(
        "API_KEY",
        "sk-",
        rf"(?:[a-z0-9]{{1,10}}-){{0,2}}(?P<body>{_ALNUM}{{20}}[\w-]*|(?=[\w-]{{0,20}}[A-Z])[\w-]{{22,}})",
    ),
    Shape("API_KEY", "sk_", f"{_ALNUM}{{32,}}"),
    Shape("GOOGLE_KEY", "AIza AQ.", _URLSAFE + "{30,}"),
    Shape("XAI_KEY", "xai-", f"(?:token-)?{_ALNUM}{{32,}}"),
    Shape("GROQ_KEY", "gsk_", _ALNUM + "{40,}"),
    Shape("NVIDIA_KEY", "nvapi-", _URLSAFE + "{24,}"),
    Shape("HUGGINGFACE_TOKEN", "hf_ api_org_", _ALNUM + "{30,}"),
    Shape("HUGGINGFACE_TOKEN", "hf_oauth_ hf_jwt_", r"[\w.-]{30,}"),
    Shape("FIREWORKS_KEY", "fw_", _ALNUM + "{22,}"),
    Shape("CEREBRAS_KEY", "csk-", _ALNUM + "{40,}"),
    Shape("PERPLEXITY_KEY", "pplx-", _ALNUM + "{40,}"),
    Shape("REPLICATE_TOKEN", "r8_", _ALNUM + "{35,}"),
    Shape("TOGETHER_KEY", "tgp_v1_", _URLSAFE + "{40,}"),
    Shape("ANYSCALE_KEY", "esecret_", _ALNUM + "{20,}"),
    Shape("VOYAGE_KEY", "pa-", r"(?=[\w-]{0,30}[A-Z])[\w-]{43}(?![\w-])"),
    Shape("JINA_KEY", "jina_", _URLSAFE + "{55,}"),
    Shape("PINECONE_KEY", "pcsk_", r"\w{50,}"),
    Shape("LANGSMITH_KEY", "lsv2_pt_ lsv2_sk_", rf"{_HEX}{{32}}\w*"),
    Shape("LLAMA_CLOUD_KEY", "llx-", _ALNUM + "{40,}"),
    Shape("TAVILY_KEY", "tvly-", f"(?:dev-|prod-)?{_ALNUM}{{30}}[\\w-]*"),
    Shape("RUNPOD_KEY", "rpa_", _ALNUM + "{40,}"),
    Shape("WANDB_KEY", "wandb_v1_", r"\w{40,}"),
    Shape("BEDROCK_KEY", "ABSKQmVkcm9ja0FQSUtleS bedrock-api-key-", _BASE64 + "{60,}=*"),
    Shape("BAIDU_KEY", "bce-v3/ALTAK-", f"{_ALNUM}{{16,40}}/{_HEX}{{32,}}"),
)
_CLOUD = (
    Shape("AWS_KEY", "AKIA ASIA ABIA ACCA", "[A-Z0-9]{16}(?![A-Za-z0-9])"),
    Shape("AWS_SESSION_TOKEN", "IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz", "[A-Za-z0-9+/%]{100,}=*"),
    Shape("GOOGLE_TOKEN", "ya29.", rf"(?:[a-z]\.)?{_URLSAFE}{{30,}}"),
    Shape("GOOGLE_TOKEN", "1//0", _URLSAFE + "{40,}"),
    Shape("GOOGLE_CLIENT_SECRET", "GOCSPX-", _URLSAFE + "{24,}"),
    Shape("FIREBASE_KEY", ":APA91b", _URLSAFE + "{130,}", lead=r"AAAA[\w-]{7}"),
    Shape("AZURE_SECRET", "7Q~ 8Q~", r"[\w~.-]{31,34}", lead=r"[\w~.-]{3}"),
    Shape("AZURE_KEY", "JQQJ99", _ALNUM + "{18,}=*", lead=_ALNUM + "{52}"),
    Shape("ALIBABA_KEY", "LTAI", _ALNUM + "{12,20}(?![A-Za-z0-9+/])"),
    Shape("TENCENT_KEY", "AKID", _ALNUM + "{32}(?![A-Za-z0-9+/])"),
    Shape("YANDEX_KEY", "AQVN y0_", _URLSAFE + "{35,60}(?![\\w+/-])"),
    Shape("DIGITALOCEAN_TOKEN", "dop_v1_ doo_v1_ dor_v1_", _HEX + "{64}"),
    Shape("CLOUDFLARE_TOKEN", "cfut_ cfat_ cfk_", _ALNUM + "{40,}"),
    Shape("HEROKU_KEY", "HRKU-", _URLSAFE + "{36,}"),
    Shape("FLY_TOKEN", "fm2_ fm1r_ fm1a_ fo1_", r"[\w+/-]{40,}=*"),
    Shape("VERCEL_TOKEN", "vck_ vcp_ vci_ vca_ vcr_ vercel_blob_rw_", r"\w{40,}"),
    Shape("NETLIFY_TOKEN", "nfp_ nfc_ nfo_", _ALNUM + "{36,}"),
    Shape("RENDER_KEY", "rnd_", _ALNUM + "{28,}"),
    Shape("SUPABASE_KEY", "sbp_ sb_secret_", _URLSAFE + "{30,}"),
    Shape("PLANETSCALE_TOKEN", "pscale_tkn_ pscale_pw_ pscale_oauth_", _URLSAFE + "{32,}"),
    Shape("NEON_KEY", "napi_", "[a-z0-9]{60,}"),
    Shape("AIVEN_PASSWORD", "AVNS_", _URLSAFE + "{16,}"),
    Shape("DATABRICKS_TOKEN", "dapi", _HEX + r"{32}(?:-\d)?"),
    Shape("VAULT_TOKEN", "hvs. hvb. hvr.", _URLSAFE + "{24,}"),
    Shape("TERRAFORM_TOKEN", ".atlasv1.", _URLSAFE + "{60,}", lead=_ALNUM + "{14}"),
    Shape("PULUMI_TOKEN", "pul-", _HEX + "{40}"),
    Shape("DOPPLER_TOKEN", "dp.pt. dp.st. dp.sa. dp.ct.", rf"(?:[\w-]{{1,35}}\.)?(?P<body>{_ALNUM}{{40,}})"),
    Shape("TAILSCALE_KEY", "tskey-", _URLSAFE + "{24,}"),
    Shape("ONEPASSWORD_TOKEN", "ops_eyJ", r"[\w+/-]{100,}=*"),
    Shape("AGE_KEY", "AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),
    Shape("GRAFANA_TOKEN", "glsa_ glc_ eyJrIjoi", r"[\w+/]{32,}=*"),
    Shape("NEW_RELIC_KEY", "NRAK- NRII- NRAA-", _URLSAFE + "{27,}"),
    Shape("SENTRY_TOKEN", "sntrys_ sntryu_", r"[\w+/=]{60,}"),
    Shape("DYNATRACE_TOKEN", "dt0c01.", r"[A-Z0-9]{24}\.[A-Z0-9]{64}"),
    Shape("POSTHOG_KEY", "phx_", _ALNUM + "{40,}"),
)
_CODE_AND_PACKAGES = (
    Shape("GITHUB_TOKEN", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM + "{30,}"),
    Shape("GITHUB_TOKEN", "github_pat_", r"\w{40,}"),
    Shape(
        "GITLAB_TOKEN",
        "glpat- gldt- glrt- glptt- glcbt- gloas- glft- glagent- glsoat- GR1348941",
        r"[\w-]{20,}(?:\.\w\w\.\w{9})?",
    ),
    Shape("ATLASSIAN_TOKEN", "ATATT3 ATCTT3 ATBB BBDC-", r"[\w=-]{32,}"),
    Shape("CIRCLECI_TOKEN", "CCIPAT_ CCIPRJ_", r"\w{40,}"),
    Shape("BUILDKITE_TOKEN", "bkua_", _ALNUM + "{40,}"),
    Shape("SONAR_TOKEN", "squ_ sqp_ sqa_", _HEX + "{40}"),
    Shape("SOURCEGRAPH_TOKEN", "sgp_", r"\w{40,}"),
    Shape("NPM_TOKEN", "npm_", _ALNUM + "{36,}"),
    Shape("PYPI_TOKEN", "pypi-AgE", _URLSAFE + "{50,}"),
    Shape("RUBYGEMS_KEY", "rubygems_", _HEX + "{48}"),
    Shape("NUGET_KEY", "oy2", "[a-z0-9]{43}(?![A-Za-z0-9])"),
    Shape("CRATES_TOKEN", "cio", _ALNUM + "{32}(?![A-Za-z0-9+/=])"),
    Shape("CLOJARS_TOKEN", "CLOJARS_", _HEX + "{60}"),
    Shape("DOCKER_TOKEN", "dckr_pat_ dckr_oat_", _URLSAFE + "{24,}"),
    Shape("JFROG_TOKEN", "AKCp cmVmdGtuOjAx", _ALNUM + "{50,80}(?![A-Za-z0-9+/])"),
    Shape("POSTMAN_KEY", "PMAK-", f"{_HEX}{{24}}-{_HEX}{{34}}"),
)
_CHAT_AND_BUSINESS = (
    Shape(
        "SLACK_TOKEN",
        "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xoxd- xapp-",
        r"(?:\d{1,14}-){0,4}(?P<body>[A-Za-z0-9%-]{20,})",
    ),
    Shape("SLACK_WEBHOOK", "hooks.slack.com/", rf"[a-z]{{1,12}}/(?:[A-Z0-9]{{1,24}}/){{2,3}}(?P<body>{_ALNUM}{{20,}})"),
    Shape("DISCORD_WEBHOOK", "discord.com/api/ discordapp.com/api/", r"(?:v\d+/)?webhooks/\d+/(?P<body>[\w-]{50,})"),
    Shape(
        "TEAMS_WEBHOOK",
        "webhook.office.com/ outlook.office.com/",
        rf"webhook\w*/[\w@-]+/IncomingWebhook/(?P<body>{_HEX}{{32}})[\w/-]*",
    ),
    Shape("LARK_WEBHOOK", "open.feishu.cn/ open.larksuite.com/", f"open-apis/bot/v2/hook/(?P<body>{_UUID})"),
    Shape("WECOM_WEBHOOK", "qyapi.weixin.qq.com/", rf"cgi-bin/webhook/send\?key=(?P<body>{_UUID})"),
    Shape("TELEGRAM_TOKEN", ":AA", _URLSAFE + "{32,34}(?![\\w-])", lead=r"\d{7,12}"),
    Shape("STRIPE_KEY", "sk_live_ rk_live_ sk_prod_", _ALNUM + "{20,}"),
    Shape("STRIPE_KEY", "sk_test_ rk_test_", _ALNUM + "{40,}"),  # the short ones are in Stripe's own manual
    Shape("WEBHOOK_SECRET", "whsec_", _BASE64 + "{30,}=*"),
    Shape("SQUARE_TOKEN", "sq0atp- sq0csp-", _URLSAFE + "{22,}"),
    Shape("BRAINTREE_TOKEN", "access_token$production$", rf"[a-z0-9]{{16}}\${_HEX}{{32}}"),
    Shape("PADDLE_KEY", "pdl_live_apikey_", r"\w{40,}"),
    Shape("FLUTTERWAVE_KEY", "FLWSECK-", _HEX + r"{32}[\w-]*"),
    Shape("PLAID_TOKEN", "access-production- access-development-", _UUID),
    Shape("SHOPIFY_TOKEN", "shpat_ shpca_ shppa_ shpss_", "[0-9a-fA-F]{32,}"),
    Shape("FACEBOOK_TOKEN", "EAA", _ALNUM + "{100,400}(?![A-Za-z0-9+/=])"),
    Shape("SENDGRID_KEY", "SG.", r"[\w-]{20,24}\.[\w-]{39,}"),
    Shape("BREVO_KEY", "xkeysib- xsmtpsib-", f"{_HEX}{{64}}-{_ALNUM}{{16}}"),
    Shape("RESEND_KEY", "re_", f"{_ALNUM}{{8}}_{_ALNUM}{{24}}(?!\\w)"),
    Shape("MAILCHIMP_KEY", "-us", r"\d\d?(?![\w.-])", lead=f"(?<![0-9a-f]){_HEX}{{32}}"),
    Shape("TWILIO_KEY", "SK", _HEX + "{32}(?![A-Za-z0-9])"),
    Shape("NOTION_TOKEN", "ntn_ secret_", _ALNUM + "{43,}"),
    Shape("LINEAR_KEY", "lin_api_ lin_oauth_", _ALNUM + "{40,}"),
    Shape("FIGMA_TOKEN", "figd_", _URLSAFE + "{38,}"),
    Shape("AIRTABLE_TOKEN", "pat", rf"{_ALNUM}{{14}}\.{_HEX}{{64}}"),
    Shape("HUBSPOT_TOKEN", "pat-na1- pat-na2- pat-eu1-", _UUID),
    Shape("DROPBOX_TOKEN", "sl.", r"(?:u\.)?[\w-]{130,}"),
    Shape("MAPBOX_TOKEN", "sk.eyJ", r"[\w-]{20,400}\.[\w-]{20,}"),
    Shape("JWT", "eyJ", rf"{_JWT_PART}\.{_JWT_PART}\.(?P<body>[\w-]{{20,}})"),
    Shape("DISCORD_TOKEN", ".G", r"[\w-]{5}\.[\w-]{27,38}(?![\w-])", lead=r"[MNO][TDjz][A-Za-z0-9]{22,24}"),
)
SHAPES = (*_AI, *_CLOUD, *_CODE_AND_PACKAGES, *_CHAT_AND_BUSINESS)
