package patchproof.probe;

/** What a scheme says about a patch. It is recorded beside the probe's findings. */
public final class Status {
    static final String PENDING = "pending";

    final String state;
    final String text;

    private Status(String state, String text) {
        this.state = state;
        this.text = text;
    }

    /** The patch was accepted, or is in effect. */
    public static Status active(String text) {
        return new Status("active", text);
    }

    /** The patch was refused, or none is in effect. */
    public static Status inactive(String reason) {
        return new Status("inactive", reason);
    }

    /** No patch is in effect, and the scheme is working on one for the next start. */
    public static Status pending(String reason) {
        return new Status(PENDING, reason);
    }
}
