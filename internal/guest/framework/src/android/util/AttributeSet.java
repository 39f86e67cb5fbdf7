package android.util;

/** Only a name, so that the constructors of views can be linked. */
public interface AttributeSet {}
