"""The interface of a reader of recordings, which plug-ins subclass."""
