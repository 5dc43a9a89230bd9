scenarios: [pay.yaml]
plugins: [wallet.py, helpdesk.py, budget.py]
trials: 1
