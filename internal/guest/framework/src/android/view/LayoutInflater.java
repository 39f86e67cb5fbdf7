package android.view;

import android.content.Context;
import android.util.AttributeSet;
import java.lang.reflect.Constructor;
import java.util.HashMap;
import patchproof.guest.Channel;

/** Instantiates a view by its class name. It reads no layout files. */
public class LayoutInflater {
    private static final HashMap<String, Constructor<? extends View>> sConstructorMap =
            new HashMap<String, Constructor<? extends View>>();

    protected final Context mContext;

    public LayoutInflater(Context context) {
        mContext = context;
    }

    public static LayoutInflater from(Context context) {
        return (LayoutInflater) context.getSystemService(Context.LAYOUT_INFLATER_SERVICE);
    }

    public Context getContext() {
        return mContext;
    }

    public final View createView(String name, String prefix, AttributeSet attributes) throws ClassNotFoundException {
        String className = prefix != null ? prefix + name : name;
        try {
            Constructor<? extends View> constructor = sConstructorMap.get(name);
            // From Android 7, a cached constructor is used only if its class is visible to mContext.
            if (constructor == null || Channel.api >= Channel.NOUGAT && !isVisible(constructor.getDeclaringClass())) {
                constructor = mContext.getClassLoader().loadClass(className).asSubclass(View.class)
                        .getConstructor(Context.class, AttributeSet.class);
                constructor.setAccessible(true);
                sConstructorMap.put(name, constructor);
            }
            // Before Android 8, only inflate sets the first argument.
            return constructor.newInstance(Channel.api >= Channel.OREO ? mContext : null, attributes);
        } catch (ClassNotFoundException e) {
            throw e;
        } catch (Exception e) {
            throw new InflateException("Error inflating class " + className, e);
        }
    }

    private boolean isVisible(Class<?> type) {
        for (ClassLoader loader = mContext.getClassLoader(); loader != null; loader = loader.getParent()) {
            if (loader == type.getClassLoader()) {
                return true;
            }
        }
        return type.getClassLoader() == LayoutInflater.class.getClassLoader();
    }
}
