package io.leaderelection.recipes;

import java.time.Instant;
import java.time.LocalDateTime;

import io.leaderelection.LeaderScheduled;

import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.ExitStatus;
import org.springframework.batch.core.Job;
import org.springframework.batch.core.JobExecution;
import org.springframework.batch.core.JobExecutionException;
import org.springframework.batch.core.JobParameters;
import org.springframework.batch.core.JobParametersBuilder;
import org.springframework.batch.core.StepExecution;
import org.springframework.batch.core.launch.JobLauncher;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.stereotype.Component;

@Component
class NightlyBatch {

	private final Job job;

	private final JobLauncher launcher;

	private final JobRepository repository;

	NightlyBatch(Job job, JobLauncher launcher, JobRepository repository) {
		this.job = job;
		this.launcher = launcher;
		this.repository = repository;
	}

	@LeaderScheduled(name = "batch", cron = "${batch.cron:0 0 3 * * *}", zone = "UTC", catchUp = "each", retries = "30")
	void run(Instant due) throws JobExecutionException {
		JobParameters parameters = new JobParametersBuilder().addString("due", due.toString()).toJobParameters();
		JobExecution last = this.repository.getLastJobExecution(this.job.getName(), parameters);
		if (last != null && last.getStatus() == BatchStatus.COMPLETED) {
			return; // its leader died before it could record that
		}
		if (last != null && last.isRunning()) {
			markFailed(last); // its leader died in a step
		}
		BatchStatus status = this.launcher.run(this.job, parameters).getStatus();
		if (status != BatchStatus.COMPLETED) {
			throw new IllegalStateException("The batch ended as " + status);
		}
	}

	private void markFailed(JobExecution execution) {
		for (StepExecution step : execution.getStepExecutions()) {
			if (step.getStatus().isRunning()) {
				step.setStatus(BatchStatus.FAILED);
				step.setEndTime(LocalDateTime.now());
				this.repository.update(step);
			}
		}
		execution.setStatus(BatchStatus.FAILED);
		execution.setExitStatus(ExitStatus.FAILED);
		execution.setEndTime(LocalDateTime.now());
		this.repository.update(execution);
	}

}
