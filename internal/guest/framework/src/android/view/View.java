package android.view;

import android.content.Context;
import android.util.AttributeSet;

/** A view that is never laid out or drawn. */
public class View {
    private final Context mContext;

    public View(Context context) {
        context.getResources(); // throws for a null context, as Android does
        mContext = context;
    }

    public View(Context context, AttributeSet attributes) {
        this(context);
    }

    public final Context getContext() {
        return mContext;
    }

    public int getBaseline() {
        return -1;
    }
}
