"""Questions asked of a profile. Every view, report and export computes its figures here."""
