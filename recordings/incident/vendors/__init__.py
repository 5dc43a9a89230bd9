"""What each vendor's answers say about the records behind them. The sandbox works out the writes."""
