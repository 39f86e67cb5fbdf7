package android.content.pm;

public class ProviderInfo extends ComponentInfo {
    /** The authorities, separated by semicolons. */
    public String authority;
}
