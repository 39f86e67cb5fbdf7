package android.os;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import patchproof.guest.Channel;
import patchproof.guest.Fields;

/** A Binder of another process. A transaction is a pair of messages that the guest forwards. */
public final class BinderProxy implements IBinder {
    /** The Binders that have been written to a Parcel. A handle is an index into it. */
    private static final List<IBinder> sLocalBinders = new ArrayList<IBinder>();
    /** The calls that wait for a reply. A call's id is its index, and a finished call leaves null. */
    private static final List<Call> sCalls = new ArrayList<Call>();
    private static Handler sOnewayHandler;

    private final int mPid;
    private final int mHandle;

    private static final class Call {
        final int pid;
        /** Receives the reply, or an empty message if the process dies. */
        final BlockingQueue<Fields> result = new LinkedBlockingQueue<Fields>();

        Call(int pid) {
            this.pid = pid;
        }
    }

    private BinderProxy(int pid, int handle) {
        mPid = pid;
        mHandle = handle;
    }

    static synchronized void writeReference(IBinder binder, Parcel destination) {
        if (binder instanceof BinderProxy) {
            destination.writeInt(((BinderProxy) binder).mPid);
            destination.writeInt(((BinderProxy) binder).mHandle);
            return;
        }
        if (!sLocalBinders.contains(binder)) {
            sLocalBinders.add(binder);
        }
        destination.writeInt(binder == null ? 0 : Channel.pid);
        destination.writeInt(sLocalBinders.indexOf(binder));
    }

    static IBinder readReference(Parcel source) {
        int pid = source.readInt();
        int handle = source.readInt();
        return pid == 0 ? null : pid == Channel.pid ? getLocalBinder(handle) : new BinderProxy(pid, handle);
    }

    private static synchronized IBinder getLocalBinder(int handle) {
        return sLocalBinders.get(handle);
    }

    @Override
    public IInterface queryLocalInterface(String descriptor) {
        return null;
    }

    @Override
    public boolean transact(int code, Parcel data, Parcel reply, int flags) throws RemoteException {
        Call call = new Call(mPid);
        boolean isOneway = (flags & FLAG_ONEWAY) != 0;
        int callId = isOneway ? -1 : registerCall(call);
        if (!Channel.sendToProcess(mPid, "transact", flags, Channel.pid, callId, mHandle, code, data.encodeField())) {
            throw new DeadObjectException();
        }
        if (isOneway) {
            return true;
        }
        Fields result = waitForResult(call);
        if (!result.hasNext()) {
            throw new DeadObjectException();
        }
        boolean isHandled = result.next().equals("true");
        if (reply != null) {
            reply.loadField(result.next());
        }
        return isHandled;
    }

    private static synchronized int registerCall(Call call) {
        if (!sCalls.contains(null)) {
            sCalls.add(null);
        }
        int callId = sCalls.indexOf(null);
        sCalls.set(callId, call);
        return callId;
    }

    /** An interrupt does not end a transaction. */
    private static Fields waitForResult(Call call) {
        try {
            return call.result.take();
        } catch (InterruptedException e) {
            Fields result = waitForResult(call);
            Thread.currentThread().interrupt();
            return result;
        }
    }

    /** Handles "transacted CALL_ID IS_HANDLED REPLY". */
    public static synchronized void handleReply(Fields message) {
        sCalls.set(message.nextInt(), null).result.add(message);
    }

    public static synchronized void handleProcessDeath(int pid) {
        for (int callId = 0; callId < sCalls.size(); callId++) {
            if (sCalls.get(callId) != null && sCalls.get(callId).pid == pid) {
                sCalls.set(callId, null).result.add(new Fields(new String[0]));
            }
        }
    }

    /** Handles "transact FLAGS PID CALL_ID HANDLE CODE DATA". One-way transactions run in order, on one thread. */
    public static synchronized void scheduleTransaction(final Fields message) {
        final int flags = message.nextInt();
        Runnable transaction = new Runnable() {
            @Override
            public void run() {
                executeTransaction(flags, message);
            }
        };
        if ((flags & FLAG_ONEWAY) == 0) {
            new Thread(transaction, "Binder_3").start();
            return;
        }
        if (sOnewayHandler == null) {
            HandlerThread thread = new HandlerThread("Binder_2");
            thread.start();
            sOnewayHandler = new Handler(thread.getLooper());
        }
        sOnewayHandler.post(transaction);
    }

    private static void executeTransaction(int flags, Fields message) {
        int callerPid = message.nextInt();
        int callId = message.nextInt();
        IBinder binder = getLocalBinder(message.nextInt());
        Parcel reply = Parcel.obtain();
        boolean isHandled;
        try {
            isHandled = binder.transact(message.nextInt(), Parcel.decodeField(message.next()), reply, flags);
        } catch (RemoteException | RuntimeException e) {
            throw Channel.exitWithMissingApi("android.os.Parcel.writeException, for " + e);
        }
        if ((flags & FLAG_ONEWAY) == 0) {
            Channel.sendToProcess(callerPid, "transacted", callId, isHandled, reply.encodeField());
        }
    }
}
