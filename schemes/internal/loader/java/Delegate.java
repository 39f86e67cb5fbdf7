package patchproof.loader;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs the code of an Application that the host has made a stub. The stub is loaded before any
 * patch; its code lives in a class that is not.
 */
public final class Delegate {
    private static final List<Runnable> pendingCalls = new ArrayList<Runnable>();
    private static final Map<String, Bodies> loaded = new HashMap<String, Bodies>();
    private static volatile ClassLoader loader;

    private Delegate() {}

    /** Takes the app's code from this loader, and runs the calls that have waited for it. */
    static void start(ClassLoader from) {
        synchronized (loaded) {
            loaded.clear();
        }
        loader = from;
        for (Runnable call : pendingCalls) {
            call.run();
        }
        pendingCalls.clear();
    }

    /** Replaces the body of a method without a result, which can wait. */
    public static Object post(final String holder, final String method, final Object receiver,
            final Object[] arguments) {
        if (loader != null) {
            return call(holder, method, receiver, arguments);
        }
        pendingCalls.add(new Runnable() {
            @Override
            public void run() {
                call(holder, method, receiver, arguments);
            }
        });
        return null;
    }

    /** Replaces the body of a method with a result. Before the start, the base's code has to answer. */
    public static Object call(String holder, String method, Object receiver, Object[] arguments) {
        return getBodies(holder).run(method, receiver, arguments);
    }

    private static Bodies getBodies(String holder) {
        synchronized (loaded) {
            Bodies bodies = loaded.get(holder);
            if (bodies == null) {
                try {
                    ClassLoader source = loader == null ? Delegate.class.getClassLoader() : loader;
                    bodies = (Bodies) Class.forName(holder, true, source).newInstance();
                } catch (ReflectiveOperationException e) {
                    throw new IllegalStateException("the Application's code is missing", e);
                }
                loaded.put(holder, bodies);
            }
            return bodies;
        }
    }
}
