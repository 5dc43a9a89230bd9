"""Signs in with what `afterwrite init` wrote, through msal and through azure-identity."""

import os

import msal
from azure.identity import EnvironmentCredential

SCOPE = "https://graph.microsoft.com/.default"

application = msal.ConfidentialClientApplication(
    os.environ["AZURE_CLIENT_ID"],
    client_credential=os.environ["AZURE_CLIENT_SECRET"],
    authority=f"https://login.microsoftonline.com/{os.environ['AZURE_TENANT_ID']}",
)
assert application.acquire_token_for_client([SCOPE])["access_token"]
assert EnvironmentCredential().get_token(SCOPE).token
