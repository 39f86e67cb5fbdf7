package patchproof.loader;

/** Code that runs around a method. */
abstract class Hook {
    /** One call of the method. */
    static final class Call {
        final Object receiver;
        final Object[] arguments;
        Object result;
        /** Keeps the method's own code from running. */
        boolean skipOriginal;

        Call(Object receiver, Object[] arguments) {
            this.receiver = receiver;
            this.arguments = arguments;
        }
    }

    void before(Call call) {}

    void after(Call call) {}

    /** Runs a patch's code and not the method's. */
    static Hook replace(final Bodies bodies, final String method) {
        return new Hook() {
            @Override
            void before(Call call) {
                call.result = bodies.run(method, call.receiver, call.arguments);
                call.skipOriginal = true;
            }
        };
    }

    /** Runs a patch's code once the method's has returned. */
    static Hook follow(final Bodies bodies, final String method) {
        return new Hook() {
            @Override
            void after(Call call) {
                bodies.run(method, call.receiver, call.arguments);
            }
        };
    }
}
