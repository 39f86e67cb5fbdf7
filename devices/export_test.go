package devices

// ReadTranscript lets the tests that need a guest, and so cannot be in this package, read the transcripts.
var ReadTranscript = readTranscript
