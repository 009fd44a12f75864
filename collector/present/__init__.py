"""Shows a profile: the UI's answers, the terminal report and the exports."""
